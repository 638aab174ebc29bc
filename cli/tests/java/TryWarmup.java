import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import jdk.internal.misc.Unsafe;

/**
 * Prints what is wrong after each folder's Warmup has run. The arguments are pairs: a folder, and the classes of its
 * cycles with commas.
 */
class TryWarmup {
  public static void main(String[] arguments) throws Exception {
    for (int at = 0; at < arguments.length; at += 2) {
      check(Path.of(arguments[at]), List.of(arguments[at + 1].split(",")));
    }
    System.exit(0);
  }

  static void check(Path folder, List<String> classes) throws Exception {
    ClassLoader warm = loader(folder);
    warm.loadClass("Warmup").getMethod("run").invoke(null);
    List<String> cold = classes.stream().filter(name -> isUninitialized(warm, name)).toList();
    Set<String> left = defaults(warm, classes);
    for (String first : classes) {
      ClassLoader other = loader(folder);
      defaults(other, List.of(first));
      Set<String> there = defaults(other, classes);
      if (there.stream().anyMatch(place -> place.endsWith(" throws"))) {
        continue;
      }
      // No race can hang on a class that is initialized.
      cold.forEach(name -> System.out.println(name + " is not initialized"));
      // In some cycles each order spoils another field.
      if (left.containsAll(there) && !left.equals(there)) {
        System.out.println(left + ", but only " + there + " if " + first + " comes first");
      }
    }
  }

  static ClassLoader loader(Path folder) throws Exception {
    List<URL> roots = new ArrayList<>();
    for (Path root : Files.walk(folder).filter(Files::isDirectory).toList()) {
      roots.add(root.toUri().toURL());
    }
    return new URLClassLoader(roots.toArray(URL[]::new), null);
  }

  static boolean isUninitialized(ClassLoader loader, String name) {
    try {
      return Unsafe.getUnsafe().shouldBeInitialized(loader.loadClass(name));
    } catch (ClassNotFoundException missing) {
      throw new AssertionError(missing);
    }
  }

  /** Initializes the classes, and lists the places in their static state that hold null or zero. */
  static Set<String> defaults(ClassLoader loader, List<String> classes) throws Exception {
    Set<String> places = new TreeSet<>();
    for (String name : classes) {
      try {
        addFields(Class.forName(name, true, loader), null, name, 3, places);
      } catch (LinkageError failure) {
        places.add(name + " throws");
      }
    }
    return places;
  }

  static void addFields(Class<?> type, Object owner, String place, int depth, Set<String> places) throws Exception {
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) == (owner == null) && field.trySetAccessible()) {
        add(field.get(owner), place + "." + field.getName(), depth, places);
      }
    }
    if (owner != null && type.getSuperclass() != null) {
      addFields(type.getSuperclass(), owner, place, depth, places);
    }
  }

  static void add(Object value, String place, int depth, Set<String> places) throws Exception {
    if (value == null
        || (value instanceof Number number && number.doubleValue() == 0)
        || (value instanceof String text && text.contains("null"))) {
      places.add(place + " has a default");
    } else if (depth > 0 && value.getClass().isArray()) {
      for (int index = 0; index < Array.getLength(value); index++) {
        add(Array.get(value, index), place + "[" + index + "]", depth - 1, places);
      }
    } else if (depth > 0) {
      addFields(value.getClass(), value, place, depth - 1, places);
    }
  }
}
