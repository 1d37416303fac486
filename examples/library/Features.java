import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import pparc.Pparc;

/**
 * Reads a sentence from each line, with spaces between its words, and prints its PP features.
 *
 * <pre>
 * echo "She ate soup with a spoon" |
 *   java -cp pparc.jar:/usr/share/java/jna.jar -Djna.library.path=/usr/local/lib Features.java MODEL
 * </pre>
 */
public class Features {
  public static void main(String[] arguments) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (var model = new Pparc(arguments[0]); var context = model.new Context()) {
      for (String line; (line = input.readLine()) != null; System.out.println()) {
        for (var row : context.features(line.split(" "), Pparc.PP)) {
          String name = Pparc.featureName(Pparc.PP, row.feature());
          System.out.print(row.dependent() + ":" + row.head() + ":" + name + " ");
        }
      }
    }
  }
}
