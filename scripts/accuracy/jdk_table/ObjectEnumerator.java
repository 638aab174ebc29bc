import java.io.*;
import java.lang.reflect.*;
import java.net.URI;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;

/**
 * Creates JDK objects through public constants, constructors and factory methods. For each it prints the member, a Java
 * expression, and the class of a retained object that GraalVM refuses, if any. Objects that pass serve as the receivers and
 * arguments of the next round, so a refusal is due to the last call of its expression.
 *
 * <p>Arguments: the builder's initialization rules, then the modules. It calls arbitrary methods, so it needs a sandbox.
 */
final class ObjectEnumerator {
    private static final int ROUND_COUNT = 3;
    private static final int TIMEOUT_SECONDS = 2;
    private static final List<String> STRINGS = List.of(
            "file", "r", "RSA", "AES", "SHA-256", "HmacSHA256", "SHA256withRSA", "DH", "TLS", "PKIX", "PKCS12", "X.509",
            "DRBG", "UTF-8", "UTC", "http://localhost/", "localhost", "1");

    /** How to create a value, in source code and by reflection. */
    private record Expression(String source, Callable<Object> factory) {}

    private final HeapWalker walker;
    private final PrintStream output = System.out;
    private final Set<Member> evaluatedMembers = new HashSet<>();
    /** The first accepted expression of each static type. */
    private final Map<Class<?>, Expression> expressions = new LinkedHashMap<>();

    private ObjectEnumerator(HeapWalker walker) {
        this.walker = walker;
        expressions.put(boolean.class, new Expression("true", () -> true));
        expressions.put(int.class, new Expression("1", () -> 1));
        expressions.put(long.class, new Expression("1L", () -> 1L));
        expressions.put(float.class, new Expression("1f", () -> 1f));
        expressions.put(double.class, new Expression("1d", () -> 1d));
        expressions.put(byte[].class, new Expression("new byte[16]", () -> new byte[16]));
        expressions.put(Object.class, new Expression("new Object()", Object::new));
        expressions.put(File.class, new Expression("new java.io.File(\"file\")", () -> new File("file")));
        expressions.put(Path.class, new Expression("java.nio.file.Path.of(\"file\")", () -> Path.of("file")));
        String uri = "http://localhost/";
        expressions.put(URI.class, new Expression("java.net.URI.create(\"" + uri + "\")", () -> URI.create(uri)));
        // A task that never ends keeps the verdict on its thread independent of timing.
        Runnable task = () -> new Semaphore(0).acquireUninterruptibly();
        expressions.put(Runnable.class, new Expression(
                "() -> new java.util.concurrent.Semaphore(0).acquireUninterruptibly()", () -> task));
        expressions.put(InputStream.class, new Expression(
                "new java.io.ByteArrayInputStream(new byte[16])", () -> new ByteArrayInputStream(new byte[16])));
        expressions.put(OutputStream.class, new Expression("new java.io.ByteArrayOutputStream()", ByteArrayOutputStream::new));
    }

    static void main(String[] arguments) throws Exception {
        var enumerator = new ObjectEnumerator(new HeapWalker(Path.of(arguments[0])));
        List<Class<?>> classes = new ArrayList<>();
        for (String module : Arrays.asList(arguments).subList(1, arguments.length)) {
            classes.addAll(listPublicClasses(module));
        }
        for (int round = 0; round < ROUND_COUNT; round++) {
            for (Class<?> type : classes) {
                enumerator.evaluateMembers(type);
            }
        }
        enumerator.output.flush();
        Runtime.getRuntime().halt(0);
    }

    private static List<Class<?>> listPublicClasses(String moduleName) throws IOException {
        Module module = ModuleLayer.boot().findModule(moduleName).orElseThrow();
        Set<String> packages = module.getDescriptor().exports().stream()
                .filter(export -> !export.isQualified() && !export.source().startsWith("java.lang.classfile"))
                .map(export -> export.source())
                .collect(Collectors.toSet());
        Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("modules", moduleName);
        try (Stream<Path> files = Files.walk(root)) {
            return files.map(file -> root.relativize(file).toString())
                    .filter(name -> name.endsWith(".class") && name.contains("/"))
                    .sorted()
                    .<Class<?>>map(name -> Class.forName(module, name.replace(".class", "").replace('/', '.')))
                    .filter(type -> type != null && packages.contains(type.getPackageName()) && isPublic(type))
                    .toList();
        }
    }

    private static boolean isPublic(Class<?> type) {
        return type == null || Modifier.isPublic(type.getModifiers()) && isPublic(type.getEnclosingClass());
    }

    private void evaluateMembers(Class<?> type) throws Exception {
        String name = type.getCanonicalName();
        // One constant stands for all of its type in the class.
        Set<Class<?>> constantTypes = new HashSet<>();
        for (Field field : sortPublicMembers(type.getDeclaredFields())) {
            if (isStatic(field) && isObjectType(field.getType()) && constantTypes.add(field.getType())) {
                var read = new Expression(name + "." + field.getName(), () -> field.get(null));
                evaluate(field, field.getType(), List.of(read));
            }
        }
        boolean isInstantiable = !Modifier.isAbstract(type.getModifiers())
                && (type.getEnclosingClass() == null || Modifier.isStatic(type.getModifiers()));
        for (Constructor<?> constructor : sortPublicMembers(type.getDeclaredConstructors())) {
            if (isInstantiable && !Throwable.class.isAssignableFrom(type)) {
                evaluate(constructor, type, buildCalls(constructor, "new " + name, constructor::newInstance));
            }
        }
        for (Method method : sortPublicMembers(type.getDeclaredMethods())) {
            Expression receiver = isStatic(method) ? new Expression(name, () -> null) : findExpression(type);
            if (receiver != null && isObjectType(method.getReturnType())) {
                Invoker invoker = values -> method.invoke(receiver.factory().call(), values);
                String callee = receiver.source() + "." + method.getName();
                evaluate(method, method.getReturnType(), buildCalls(method, callee, invoker));
            }
        }
    }

    private static <T extends Member> List<T> sortPublicMembers(T[] members) {
        return Arrays.stream(members)
                .filter(member -> Modifier.isPublic(member.getModifiers()) && !member.isSynthetic())
                .sorted(Comparator.comparing(Object::toString))
                .toList();
    }

    private static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    private static boolean isObjectType(Class<?> type) {
        return !type.isPrimitive() && type != String.class && !(type.isArray() && type.componentType().isPrimitive());
    }

    private Expression findExpression(Class<?> type) {
        if (expressions.containsKey(type)) {
            return expressions.get(type);
        }
        if (type.isArray()) {
            String source = "new " + type.getCanonicalName() + " {}";
            return new Expression(source, () -> Array.newInstance(type.componentType(), 0));
        }
        return expressions.keySet().stream().filter(type::isAssignableFrom).findFirst().map(expressions::get).orElse(null);
    }

    private interface Invoker {
        Object invoke(Object[] arguments) throws Exception;
    }

    /** Returns one call for each string that might be valid, or none if a parameter type has no expression yet. */
    private List<Expression> buildCalls(Executable executable, String callee, Invoker invoker) {
        List<Class<?>> types = List.of(executable.getParameterTypes());
        List<Expression> calls = new ArrayList<>();
        for (String text : types.contains(String.class) ? STRINGS : STRINGS.subList(0, 1)) {
            var string = new Expression('"' + text + '"', () -> text);
            List<Expression> arguments = types.stream().map(type -> type == String.class ? string : findExpression(type)).toList();
            if (arguments.contains(null)) {
                return List.of();
            }
            // The casts select the overload.
            String source = IntStream.range(0, types.size())
                    .mapToObj(index -> (isObjectType(types.get(index)) ? "(" + types.get(index).getCanonicalName() + ") " : "")
                            + arguments.get(index).source())
                    .collect(Collectors.joining(", ", callee + "(", ")"));
            calls.add(new Expression(source, () -> {
                Object[] values = new Object[arguments.size()];
                for (int index = 0; index < values.length; index++) {
                    values[index] = arguments.get(index).factory().call();
                }
                return invoker.invoke(values);
            }));
        }
        return calls;
    }

    /** Prints the verdict on the first of {@code candidates} that is refused, or else the first that returns an object. */
    private void evaluate(Member member, Class<?> resultType, List<Expression> candidates) throws Exception {
        if (candidates.isEmpty() || !evaluatedMembers.add(member)) {
            return;
        }
        Expression accepted = null;
        for (Expression candidate : candidates) {
            // The walk runs on the creating thread, which is alive as the builder's is.
            switch (callWithTimeout(() -> walker.findRefusedClass(candidate.factory().call()))) {
                case Optional<?> refusal when refusal.orElse(null) instanceof Class<?> refused -> {
                    printVerdict(member, candidate, refused.getName());
                    return;
                }
                case Optional<?> _ -> accepted = Objects.requireNonNullElse(accepted, candidate);
                case null, default -> {}
            }
        }
        if (accepted != null) {
            printVerdict(member, accepted, "");
            if (isPublic(resultType)) {
                expressions.putIfAbsent(resultType, accepted);
            }
        }
    }

    private void printVerdict(Member member, Expression expression, String refusedClass) {
        String name = member.getDeclaringClass().getName() + "." + (member instanceof Constructor ? "<init>" : member.getName());
        output.println(String.join("\t", "object", name, expression.source(), refusedClass));
    }

    /** Returns null if {@code factory} throws or blocks. */
    private static Object callWithTimeout(Callable<Object> factory) throws Exception {
        // An earlier call may have moved or replaced the file.
        if (!Files.isRegularFile(Path.of("file"), LinkOption.NOFOLLOW_LINKS)) {
            Files.deleteIfExists(Path.of("file"));
            Files.writeString(Path.of("file"), "text");
        }
        var task = new FutureTask<>(factory);
        Thread.ofPlatform().daemon().start(task);
        try {
            return task.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException _) {
            task.cancel(true);
            return null;
        }
    }
}
