import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import jdk.internal.misc.Unsafe;

/**
 * Initializes each generated program and prints its package, then the rules whose hazard the JVM
 * confirms, or {@code failed} and the exception. Arguments: the class directory, which must be on
 * the class path, and the marker that every value from the environment contains.
 */
public final class ProgramOracle {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();

  public static void main(String[] arguments) throws ReflectiveOperationException {
    for (File directory : new File(arguments[0]).listFiles()) {
      String verdict;
      try {
        verdict = String.join(" ", findHazards(directory, arguments[1]));
      } catch (LinkageError | StackOverflowError error) {
        verdict = "failed " + Objects.requireNonNullElse(error.getCause(), error);
      }
      System.out.println(directory.getName() + " " + verdict.replace('\n', ' '));
    }
  }

  private static Set<String> findHazards(File directory, String marker) throws ReflectiveOperationException {
    Set<String> rules = new TreeSet<>();
    List<Class<?>> classes = new ArrayList<>();
    for (String fileName : new TreeSet<>(List.of(directory.list()))) {
      String className = directory.getName() + "." + fileName.replace(".class", "");
      classes.add(Class.forName(className, false, ClassLoader.getSystemClassLoader()));
    }
    Class.forName(directory.getName() + ".Main", true, ClassLoader.getSystemClassLoader());
    // The initializer of Target always uses Main, so this edge closes a cycle.
    if (classes.stream().anyMatch(type -> type.getName().endsWith(".Target") && !UNSAFE.shouldBeInitialized(type))) {
      rules.add("init-deadlock");
    }
    // --initialize-at-build-time also initializes the classes that Main does not trigger.
    classes.forEach(UNSAFE::ensureClassInitialized);
    for (Object object : findRetainedObjects(classes)) {
      if (object instanceof Random) {
        rules.add("build-time-random");
      } else if (decodeText(object).contains(marker)) {
        rules.add("build-time-environment");
      }
    }
    return rules;
  }

  private static String decodeText(Object object) {
    return switch (object) {
      case byte[] bytes -> new String(bytes, StandardCharsets.ISO_8859_1);
      case char[] characters -> new String(characters);
      default -> "";
    };
  }

  private static Set<Object> findRetainedObjects(List<Class<?>> classes) {
    Deque<Object> worklist = new ArrayDeque<>();
    for (Class<?> type : classes) {
      for (Field field : getReferenceFields(type, true)) {
        addIfNonNull(worklist, UNSAFE.getReference(UNSAFE.staticFieldBase(field), UNSAFE.staticFieldOffset(field)));
      }
    }
    Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    while (!worklist.isEmpty()) {
      Object object = worklist.pop();
      // A Class leads to its loader, and from there to every other program.
      if (object instanceof Class || !visited.add(object)) {
        continue;
      }
      if (object instanceof Object[] elements) {
        Arrays.stream(elements).forEach(element -> addIfNonNull(worklist, element));
      }
      for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
        for (Field field : getReferenceFields(type, false)) {
          // This overload accepts the fields of records and lambdas too.
          addIfNonNull(worklist, UNSAFE.getReference(object, UNSAFE.objectFieldOffset(type, field.getName())));
        }
      }
    }
    return visited;
  }

  private static List<Field> getReferenceFields(Class<?> type, boolean isStatic) {
    return Arrays.stream(type.getDeclaredFields())
        .filter(field -> !field.getType().isPrimitive() && Modifier.isStatic(field.getModifiers()) == isStatic)
        .toList();
  }

  private static void addIfNonNull(Deque<Object> worklist, Object object) {
    if (object != null) {
      worklist.push(object);
    }
  }
}
