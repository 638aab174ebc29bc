import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.*;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Provider;
import java.util.*;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.ZipFile;
import javax.management.MBeanServerConnection;

/** Applies the checks of GraalVM's image heap to everything that an object retains. */
final class HeapWalker {
    /** Types whose instances the builder replaces, or whose fields it recomputes. */
    private static final List<Class<?>> REPLACED_TYPES = List.of(
            Class.class, ClassLoader.class, Module.class, ModuleLayer.class, ThreadGroup.class, Provider.class,
            ThreadLocalRandom.class, java.lang.reflect.Member.class, java.lang.invoke.MethodType.class,
            java.lang.invoke.MethodHandle.class, java.lang.invoke.VarHandle.class, java.util.logging.LogManager.class,
            java.util.logging.Logger.class, java.security.ProtectionDomain.class, ClassLoadingMXBean.class,
            CompilationMXBean.class, RuntimeMXBean.class, ThreadMXBean.class, OperatingSystemMXBean.class,
            MemoryMXBean.class);

    private final Set<Object> replacedObjects = Collections.newSetFromMap(new IdentityHashMap<>());
    /** Whether each class or package that has a rule is initialized at build time. */
    private final Map<String, Boolean> rules = new HashMap<>();

    /** {@code ruleFile} is the builder's class_initialization_configuration report. */
    HeapWalker(Path ruleFile) throws IOException {
        for (String line : Files.readAllLines(ruleFile)) {
            String[] columns = line.split(", ", 3);
            rules.put(columns[0], columns.length > 1 && columns[1].equals("BUILD_TIME"));
        }
        Collections.addAll(replacedObjects, System.in, System.out, System.err, ForkJoinPool.commonPool());
        Collections.addAll(replacedObjects, FileDescriptor.in, FileDescriptor.out, FileDescriptor.err);
    }

    /** Returns the class of the nearest object that the builder refuses. {@code root} must not be null. */
    Optional<Class<?>> findRefusedClass(Object root) throws IllegalAccessException {
        Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> worklist = new ArrayDeque<>(List.of(root));
        while (!worklist.isEmpty()) {
            Object object = worklist.poll();
            if (!visited.add(object) || isReplaced(object)) {
                continue;
            }
            if (isDisallowed(object) || isRunTimeClass(object.getClass())) {
                return Optional.of(object.getClass());
            }
            getReferences(object).stream().filter(Objects::nonNull).forEach(worklist::add);
        }
        return Optional.empty();
    }

    private boolean isReplaced(Object object) {
        return replacedObjects.contains(object) || REPLACED_TYPES.stream().anyMatch(type -> type.isInstance(object));
    }

    private static boolean isDisallowed(Object object) {
        return switch (object) {
            case Thread thread -> thread.isAlive();
            case FileDescriptor descriptor -> descriptor.valid();
            case Buffer buffer -> buffer.isDirect() && buffer.capacity() > 0;
            case MemorySegment segment -> segment.isNative() && segment.address() != 0;
            case MemorySegment.Scope scope -> scope.isAlive() && scope.toString().matches(".*(Confined|Shared)Session.*");
            case Random _, SplittableRandom _, ZipFile _, Cleaner _, Cleaner.Cleanable _ -> true;
            case MBeanServerConnection _, PlatformManagedObject _ -> true;
            default -> false;
        };
    }

    private boolean isRunTimeClass(Class<?> type) {
        if (type == null || type.isArray() || type.isHidden() || java.lang.reflect.Proxy.isProxyClass(type)) {
            return false;
        }
        String name = type.getName();
        while (!rules.containsKey(name) && name.contains(".")) {
            name = name.substring(0, name.lastIndexOf('.'));
        }
        return !rules.getOrDefault(name, false) || isRunTimeClass(type.getSuperclass());
    }

    private static List<Object> getReferences(Object object) throws IllegalAccessException {
        if (object instanceof Object[] array) {
            return Arrays.asList(array);
        }
        List<Object> references = new ArrayList<>();
        for (Class<?> type = object.getClass(); type != null && type != Reference.class; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive()) {
                    field.setAccessible(true);
                    references.add(field.get(object));
                }
            }
        }
        return references;
    }
}
