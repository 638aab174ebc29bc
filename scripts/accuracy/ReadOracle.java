import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Prints the static fields that a JVM reads before it assigns them, when each given class is initialized first.
 *
 * <p>Usage: {@code ReadOracle CLASS_DIRECTORY CLASS...}
 */
public final class ReadOracle extends ClassLoader {
  private static final PrintStream OUT = System.out;
  private static final MethodTypeDesc RECORDER_TYPE =
      MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_String, ConstantDescs.CD_boolean);
  private static final Set<String> ASSIGNED_FIELDS = ConcurrentHashMap.newKeySet();

  private final Path classDirectory;

  private ReadOracle(Path classDirectory) {
    this.classDirectory = classDirectory;
  }

  public static void main(String[] args) throws InterruptedException {
    // Initializers under test may print.
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    for (int index = 1; index < args.length; index++) {
      String name = args[index];
      ASSIGNED_FIELDS.clear();
      Thread.ofPlatform().daemon().start(() -> new ReadOracle(Path.of(args[0])).initializeClass(name)).join(5_000);
    }
    OUT.flush();
    Runtime.getRuntime().halt(0);
  }

  /** Called after each access of a static field. */
  public static void recordAccess(String field, boolean isWrite) {
    if (isWrite) {
      ASSIGNED_FIELDS.add(field);
    } else if (!ASSIGNED_FIELDS.contains(field)) {
      OUT.println(field);
    }
  }

  private void initializeClass(String name) {
    try {
      Class.forName(name, true, this);
    } catch (ClassNotFoundException | Error e) {
      // An uninitialized read often ends in an exception, and was printed before it.
    }
  }

  @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
    try {
      byte[] bytes = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS)
          .transformClass(readClass(name.replace('.', '/')), ClassTransform.transformingMethodBodies(this::instrumentAccess));
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private ClassModel readClass(String internalName) throws IOException {
    return ClassFile.of().parse(Files.readAllBytes(classDirectory.resolve(internalName + ".class")));
  }

  private void instrumentAccess(CodeBuilder code, CodeElement element) {
    code.with(element);
    if (element instanceof FieldInstruction access && Set.of(Opcode.GETSTATIC, Opcode.PUTSTATIC).contains(access.opcode())) {
      String owner = findDeclaringClass(access.owner().asInternalName(), access.name().stringValue());
      if (owner != null) {
        code.ldc(owner.replace('/', '.') + "." + access.name().stringValue())
            .loadConstant(access.opcode() == Opcode.PUTSTATIC ? 1 : 0)
            .invokestatic(ClassDesc.of("ReadOracle"), "recordAccess", RECORDER_TYPE);
      }
    }
  }

  /** Returns null for a field of the JDK. */
  private String findDeclaringClass(String internalName, String fieldName) {
    try {
      ClassModel model = readClass(internalName);
      if (model.fields().stream().anyMatch(field -> field.fieldName().equalsString(fieldName))) {
        return internalName;
      }
      return Stream.concat(model.interfaces().stream(), model.superclass().stream())
          .map(supertype -> findDeclaringClass(supertype.asInternalName(), fieldName))
          .filter(Objects::nonNull)
          .findFirst()
          .orElse(null);
    } catch (IOException e) {
      return null;
    }
  }
}
