import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Compiles each folder in place, all in one JVM, and prints those that compile. */
class CompileEach {
  public static void main(String[] folders) throws IOException {
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    PrintWriter silent = new PrintWriter(Writer.nullWriter());
    for (String folder : folders) {
      try (Stream<Path> files = Files.walk(Path.of(folder))) {
        Stream<String> sources = files.map(Path::toString).filter(name -> name.endsWith(".java"));
        Stream<String> options = Stream.of("-proc:none", "-encoding", "UTF-8");
        if (javac.run(silent, silent, Stream.concat(options, sources).toArray(String[]::new)) == 0) {
          System.out.println(folder);
        }
      }
    }
  }
}
