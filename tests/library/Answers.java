import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import pparc.Pparc;

/** Prints what each call of the jar gives for a line of UTF-8, for test_programs.py. */
public class Answers {
  public static void main(String[] arguments) throws Exception {
    var out = new java.io.PrintStream(System.out, true, "UTF-8");
    String text = new String(System.in.readAllBytes(), "UTF-8");
    String[] words = text.split(" ");
    var model = new Pparc(Files.readAllBytes(Path.of(arguments[0])));
    var context = model.new Context();
    out.println(List.of(Pparc.version(), model.kernels(), model.languages(), Pparc.featureCount(3)));
    model.close();
    context.setLanguage("en");
    out.println(context.features(words, Pparc.PP | Pparc.STACK));
    out.println(context.arcs(words, Pparc.STACK));
    out.println(context.parse(words));
    out.println(context.analyse(words));
    out.println(context.attach(text));
    out.println(context.attachWithDetails(text));
    List<Runnable> mistakes = List.of(
        () -> context.features(words, 0), () -> context.setLanguage("de"),
        () -> { context.close(); context.parse(words); });
    for (Runnable mistake : mistakes) {
      try { mistake.run(); } catch (RuntimeException refusal) { out.println(refusal.getClass().getSimpleName()); }
    }
  }
}
