import java.nio.file.*;
import java.util.*;
import pparc.Pparc;

/** As timing.c, through the jar. Prints the best pass's seconds. */
public class Timing {
  public static void main(String[] arguments) throws Exception {
    var text = Files.readString(Path.of(arguments[1]));
    var sentences = Arrays.stream(text.split("\n\n")).map(lines -> lines.split("\n")).toList();
    long best = Long.MAX_VALUE;
    try (var pparc = new Pparc(arguments[0]); var context = pparc.new Context()) {
      for (int pass = Integer.parseInt(arguments[2]); pass > 0; pass--) {
        long start = System.nanoTime();
        for (String[] words : sentences) context.features(words, Pparc.PP);
        best = Math.min(best, System.nanoTime() - start);
      }
    }
    System.out.println(best / 1e9);
  }
}
