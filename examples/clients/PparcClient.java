import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.util.*;

/**
 * Asks pparc for a sentence's arc features, from Java 17 or later. To try it:
 *
 * <pre>echo "She/PRON ate/VERB soup/NOUN with/ADP spoons/NOUN" | java PparcClient.java pparc</pre>
 */
public class PparcClient implements AutoCloseable {
  /** Words count from 1. */
  public record Feature(int dependent, int head, String name) {}

  private final Process process;
  private final BufferedWriter requests;
  private final BufferedReader replies;

  /** Starts pparc once. The command is "pparc", or for instance "python", "-m", "pparc". */
  public PparcClient(String model, String... command) throws IOException {
    var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.command().addAll(List.of("predict", "-", "--stream", "--threads=1", "--model", model));
    process = builder.start();
    requests = process.outputWriter(UTF_8);
    replies = process.inputReader(UTF_8);
  }

  /** If pparc refuses the sentence, this throws IllegalArgumentException, and may be called again. */
  public List<Feature> features(String[] words, String[] tags) throws IOException {
    var features = new ArrayList<Feature>();
    if (words.length == 0) return features;
    var request = new StringBuilder();
    for (int i = 0; i < words.length; i++) {
      // A line break in a word would end the request early.
      String word = (words[i] + "\t_\t" + tags[i]).replace('\n', ' ').replace('\r', ' ');
      request.append(i + 1).append('\t').append(word).append("\t_\t_\t_\t_\t_\t_\n");
    }
    requests.append(request).append('\n').flush();

    String line, error = null;
    while ((line = replies.readLine()) != null && !line.isEmpty()) {
      if (line.startsWith("# error = ")) error = line.substring("# error = ".length());
      int start = line.indexOf("PPFeatures=", line.lastIndexOf('\t'));
      if (start < 0 || error != null) continue;
      int dependent = Integer.parseInt(line.substring(0, line.indexOf('\t')));
      for (String feature : line.substring(start + "PPFeatures=".length()).split(",")) {
        String[] parts = feature.split(":");
        features.add(new Feature(dependent, Integer.parseInt(parts[0]), parts[1]));
      }
    }
    if (line == null) throw new EOFException("pparc has stopped");
    if (error != null) throw new IllegalArgumentException(error);
    return features;
  }

  @Override
  public void close() throws IOException {
    requests.close();
    process.onExit().join();
  }

  /** Reads a sentence of word/TAG pairs from each line, and prints its features on one. */
  public static void main(String[] command) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (var pparc = new PparcClient("fast", command)) {
      for (String line; (line = input.readLine()) != null; ) {
        String[] words = line.split(" "), tags = new String[words.length];
        for (int i = 0; i < words.length; i++) {
          tags[i] = words[i].substring(words[i].lastIndexOf('/') + 1);
          words[i] = words[i].substring(0, Math.max(words[i].lastIndexOf('/'), 0));
        }
        try {
          var answer = new StringJoiner(" ");
          for (var f : pparc.features(words, tags)) {
            answer.add(f.dependent() + ":" + f.head() + ":" + f.name());
          }
          System.out.println(answer);
        } catch (IllegalArgumentException refusal) {
          System.out.println("refused: " + refusal.getMessage());
        }
      }
    }
  }
}
