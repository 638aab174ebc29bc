import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Evaluates {@code Check.run()} in each directory of class files, and prints the directories where it fails. */
class RunChecks {
  public static void main(String[] directories) throws Exception {
    for (String directory : directories) {
      try (var loader = new URLClassLoader(new URL[] {Path.of(directory).toUri().toURL()})) {
        if (!(boolean) loader.loadClass("Check").getMethod("run").invoke(null)) {
          System.out.println(directory);
        }
      }
    }
  }
}
