import static java.lang.classfile.ClassFile.ACC_PROTECTED;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.ClassFile.ACC_SYNTHETIC;

import java.io.IOException;
import java.lang.classfile.AttributedElement;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.InnerClassInfo;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.constant.ConstantDesc;
import java.lang.module.ModuleFinder;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the index of the JDK's API, in the format that {@code analyzer/bytecode/src/jdk/mod.rs} describes. With JDK 25:
 *
 * <pre>java scripts/jdk-index/JdkIndex.java analyzer/bytecode/src/jdk/index.txt</pre>
 */
public final class JdkIndex {
    /** Not exported, but libraries reach it with {@code --add-exports}. */
    private static final String INTERNAL_UNSAFE = "jdk/internal/misc/Unsafe";

    /** The directories of {@code ct.sym} that describe Java 16, 17 or 21, whose numbers it writes in base 36. */
    private static final String OLDER_RELEASES = ".*[GHL].*";

    private static final int RECORD_FLAG = 0x1_0000;

    /** The versions of each class by internal name, the current one first. */
    private final Map<String, List<ClassModel>> versionsByClass = new TreeMap<>();

    private final Map<String, String> records = new TreeMap<>();

    private JdkIndex() {}

    public static void main(String[] arguments) throws IOException {
        var index = new JdkIndex();
        index.readClasses();
        index.addExportedClasses();
        Files.writeString(Path.of(arguments[0]), index.formatIndex());
    }

    private void readClasses() throws IOException {
        readClassFiles(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules"), ".class");
        try (var symbols = FileSystems.newFileSystem(Path.of(System.getProperty("java.home"), "lib", "ct.sym"));
                var releases = Files.list(symbols.getPath("/"))) {
            for (Path release : releases.sorted().toList()) {
                if (release.toString().matches(OLDER_RELEASES)) {
                    readClassFiles(release, ".sig");
                }
            }
        }
    }

    private void readClassFiles(Path root, String extension) throws IOException {
        try (var files = Files.walk(root)) {
            for (Path file : files.filter(path -> path.toString().endsWith(extension)).sorted().toList()) {
                ClassModel model = ClassFile.of().parse(file);
                String name = model.thisClass().asInternalName();
                // Skips preview APIs, which are removed without being deprecated first.
                if (extension.equals(".class") || versionsByClass.containsKey(name) || isDeprecated(model)) {
                    versionsByClass.computeIfAbsent(name, _ -> new ArrayList<>()).add(model);
                }
            }
        }
    }

    private void addExportedClasses() {
        Set<String> exported = ModuleFinder.ofSystem().findAll().stream()
                .flatMap(module -> module.descriptor().exports().stream())
                .filter(export -> !export.isQualified())
                .map(export -> export.source().replace('.', '/'))
                .collect(Collectors.toSet());
        versionsByClass.forEach((name, models) -> {
            String packageName = name.substring(0, Math.max(0, name.lastIndexOf('/')));
            if (exported.contains(packageName) && isVisible(getAccessFlags(models.getFirst()))) {
                addClass(name);
            }
        });
        addClass(INTERNAL_UNSAFE);
    }

    private void addClass(String name) {
        List<ClassModel> models = versionsByClass.get(name);
        if (models != null && records.putIfAbsent(name, formatRecord(models)) == null) {
            getSupertypes(models.getFirst()).forEach(this::addClass);
        }
    }

    private String formatIndex() {
        var text = new StringBuilder();
        records.forEach((name, record) -> text.append(name.replace('/', '.') + " " + record.length() + "\n"));
        return text + "\n" + String.join("", records.values());
    }

    private static String formatRecord(List<ClassModel> models) {
        Map<String, String> members = new LinkedHashMap<>();
        for (ClassModel model : models) {
            boolean isCurrent = model == models.getFirst();
            for (FieldModel field : model.fields()) {
                if (isVisible(field.flags().flagsMask()) && (isCurrent || isDeprecated(field))) {
                    members.putIfAbsent(field.fieldName().stringValue(), formatField(field));
                }
            }
            for (MethodModel method : model.methods()) {
                if (isVisible(method.flags().flagsMask()) && (isCurrent || isDeprecated(method))) {
                    String parameters = method.methodTypeSymbol().parameterList().toString();
                    members.putIfAbsent(method.methodName() + parameters, formatMethod(method));
                }
            }
        }
        List<String> lines = new ArrayList<>(List.of(formatClass(models.getFirst())));
        lines.addAll(members.values());
        return String.join("\n", lines) + "\n";
    }

    private static String formatClass(ClassModel model) {
        String outer = findInnerClassInfo(model)
                .flatMap(InnerClassInfo::outerClass)
                .map(ClassEntry::asInternalName)
                .orElse("-");
        String erased = getSupertypes(model).map(name -> "L" + name + ";").collect(Collectors.joining());
        String signature = findSignature(model).orElse(erased);
        return "%x %s %s".formatted(getAccessFlags(model), outer.replace('/', '.'), signature).strip();
    }

    private static String formatField(FieldModel field) {
        String type = findSignature(field).orElse(field.fieldType().stringValue());
        String constant = field.findAttribute(Attributes.constantValue())
                .map(value -> " " + formatLiteral(value.constant().constantValue()))
                .orElse("");
        return "%x %s %s%s".formatted(field.flags().flagsMask(), field.fieldName(), type, constant);
    }

    private static String formatMethod(MethodModel method) {
        String descriptor = method.methodType().stringValue();
        // In an inner class, only the descriptor has the enclosing instance and the bounds of its type variables.
        boolean isInner = (getAccessFlags(method.parent().orElseThrow()) & ACC_STATIC) == 0;
        String type = findSignature(method)
                .map(generic -> (isInner ? descriptor + " " : "") + generic.replaceFirst("\\^.*", ""))
                .orElse(descriptor);
        return "%x %s %s".formatted(method.flags().flagsMask(), method.methodName(), type);
    }

    private static String formatLiteral(ConstantDesc value) {
        return switch (value) {
            case String text -> text.chars()
                    .mapToObj(JdkIndex::escapeCodeUnit)
                    .collect(Collectors.joining("", "\"", "\""));
            case Float number -> Double.toString(number);
            default -> value.toString();
        };
    }

    private static String escapeCodeUnit(int unit) {
        boolean isPrintable = unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\';
        return isPrintable ? Character.toString(unit) : "\\u%04x".formatted(unit);
    }

    private static int getAccessFlags(ClassModel model) {
        int flags = findInnerClassInfo(model)
                .map(InnerClassInfo::flagsMask)
                .orElse(model.flags().flagsMask() | ACC_STATIC);
        return model.findAttribute(Attributes.record()).isPresent() ? flags | RECORD_FLAG : flags;
    }

    private static Optional<InnerClassInfo> findInnerClassInfo(ClassModel model) {
        return model.findAttribute(Attributes.innerClasses()).stream()
                .flatMap(attribute -> attribute.classes().stream())
                .filter(inner -> inner.innerClass().equals(model.thisClass()))
                .findFirst();
    }

    private static Stream<String> getSupertypes(ClassModel model) {
        return Stream.concat(model.superclass().stream(), model.interfaces().stream()).map(ClassEntry::asInternalName);
    }

    private static Optional<String> findSignature(AttributedElement element) {
        return element.findAttribute(Attributes.signature()).map(attribute -> attribute.signature().stringValue());
    }

    private static boolean isVisible(int flags) {
        return (flags & (ACC_PUBLIC | ACC_PROTECTED)) != 0 && (flags & ACC_SYNTHETIC) == 0;
    }

    private static boolean isDeprecated(AttributedElement element) {
        return element.findAttribute(Attributes.runtimeVisibleAnnotations()).stream()
                .flatMap(attribute -> attribute.annotations().stream())
                .anyMatch(annotation -> annotation.className().equalsString("Ljava/lang/Deprecated;"));
    }
}
