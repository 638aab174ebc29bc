import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Modifier;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Parses the Java files whose paths are on standard input, and prints where code can be added to
 * their static initializers. Each line has a path, a kind, start and end byte offsets, and a detail:
 *
 * <ul>
 *   <li>{@code package}: the detail is the name of the package.
 *   <li>{@code members}: a member inserted here precedes the static fields and blocks.
 *   <li>{@code fields}: the same in an interface or a compact source file, which allow no static block.
 *   <li>{@code expression}: an initializer evaluates it. The detail is its type.
 *   <li>{@code statements}: an initializer executes them, and they assign no final field.
 *   <li>{@code prototype}: the first field of a class that a call with literal arguments initializes.
 *       The detail is a copy of its declaration, with {@code $NAME} for the name.
 * </ul>
 */
public final class InitializerLocator extends TreeScanner<Void, Void> {
  private final CompilationUnitTree unit;
  private final SourcePositions positions;

  private InitializerLocator(CompilationUnitTree unit, SourcePositions positions) {
    this.unit = unit;
    this.positions = positions;
  }

  public static void main(String[] arguments) throws IOException {
    List<JavaFileObject> files = new ArrayList<>();
    for (String line; (line = IO.readln()) != null; ) {
      // One character for each byte makes javac's positions byte offsets, in any encoding.
      String text = Files.readString(Path.of(line), StandardCharsets.ISO_8859_1)
          .replaceFirst("^\u00ef\u00bb\u00bf", "   ")
          .replaceAll("[^\\p{ASCII}]", "x");
      files.add(SimpleJavaFileObject.forSource(Path.of(line).toUri(), text));
    }
    var task = (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(null, null, _ -> {}, null, null, files);
    for (CompilationUnitTree unit : task.parse()) {
      var locator = new InitializerLocator(unit, Trees.instance(task).getSourcePositions());
      if (unit.getPackage() != null) {
        locator.printRange("package", unit.getPackage(), unit.getPackageName());
      }
      locator.scan(unit, null);
    }
  }

  @Override
  public Void visitClass(ClassTree type, Void unused) {
    boolean isInterface = type.getKind() == Tree.Kind.INTERFACE || type.getKind() == Tree.Kind.ANNOTATION_TYPE;
    List<VariableTree> fields = new ArrayList<>();
    List<Tree> initializers = new ArrayList<>();
    for (Tree member : type.getMembers()) {
      if (member instanceof VariableTree field && (isInterface || hasModifier(field, Modifier.STATIC))) {
        fields.add(field);
        if (field.getInitializer() != null && !isEnumConstant(field)) {
          initializers.add(field);
        }
      } else if (member instanceof BlockTree block && block.isStatic()) {
        initializers.add(block);
      }
    }
    if (!initializers.isEmpty()) {
      long firstMemberStart = positions.getStartPosition(unit, type.getMembers().getFirst());
      boolean isImplicitClass = positions.getStartPosition(unit, type) == firstMemberStart;
      printRange(isInterface || isImplicitClass ? "fields" : "members", initializers.getFirst(), "");
    }
    fields.stream().filter(field -> hasOnlyLiteralArguments(field.getInitializer())).findFirst()
        .ifPresent(field -> printRange("prototype", field, formatCopy(field, isInterface)));
    for (Tree initializer : initializers) {
      if (initializer instanceof BlockTree block) {
        printBlock(block, fields);
      } else if (initializer instanceof VariableTree field && !mayBeConstant(field, isInterface)) {
        printRange("expression", field.getInitializer(), field.getType());
      }
    }
    return super.visitClass(type, unused);
  }

  /** A lambda cannot assign a final field, so a block that may do that is printed in parts. */
  private void printBlock(BlockTree block, List<VariableTree> fields) {
    var statements = block.getStatements();
    if (fields.stream().noneMatch(field -> hasModifier(field, Modifier.FINAL) && field.getInitializer() == null)) {
      if (!statements.isEmpty()) {
        printRange("statements", statements.getFirst(), statements.getLast(), "");
      }
      return;
    }
    for (Tree statement : statements) {
      // A lambda cannot capture a local variable that is assigned again.
      if (usesReassignedLocal(statement, block)) {
        continue;
      }
      if (statement instanceof VariableTree local && local.getInitializer() != null && local.getType() != null) {
        printRange("expression", local.getInitializer(), local.getType());
      } else if (statement instanceof ExpressionStatementTree expression) {
        if (expression.getExpression() instanceof MethodInvocationTree) {
          printRange("statements", statement, "");
        } else if (expression.getExpression() instanceof AssignmentTree assignment) {
          fields.stream()
              .filter(field -> field.getName().contentEquals(assignment.getVariable().toString()))
              .forEach(field -> printRange("expression", assignment.getExpression(), field.getType()));
        }
      }
    }
  }

  private static boolean usesReassignedLocal(Tree statement, BlockTree block) {
    Set<String> assigned = new HashSet<>();
    new TreeScanner<Void, Void>() {
      @Override
      public Void scan(Tree tree, Void unused) {
        switch (tree) {
          case AssignmentTree assignment -> assigned.add(assignment.getVariable().toString());
          case CompoundAssignmentTree assignment -> assigned.add(assignment.getVariable().toString());
          case UnaryTree unary -> assigned.add(unary.getExpression().toString());
          case null, default -> {}
        }
        return super.scan(tree, unused);
      }
    }.scan(block, null);
    List<String> used = List.of(statement.toString().split("\\W+"));
    return block.getStatements().stream().anyMatch(item -> item instanceof VariableTree local
        && assigned.contains(local.getName().toString()) && used.contains(local.getName().toString()));
  }

  private static boolean hasOnlyLiteralArguments(Tree initializer) {
    List<? extends Tree> arguments = switch (initializer) {
      case NewClassTree creation when creation.getClassBody() == null -> creation.getArguments();
      case MethodInvocationTree call when !call.getMethodSelect().toString().contains("(") -> call.getArguments();
      case null, default -> List.of();
    };
    return !arguments.isEmpty() && arguments.stream().allMatch(LiteralTree.class::isInstance);
  }

  private String formatCopy(VariableTree field, boolean isInterface) {
    if (isEnumConstant(field)) {
      return "$NAME(" + ((NewClassTree) field.getInitializer()).getArguments() + "),";
    }
    return (isInterface ? "" : "private static final ") + field.getType() + " $NAME = " + field.getInitializer() + ";";
  }

  /** The type of an enum constant is not in the source. */
  private boolean isEnumConstant(VariableTree field) {
    return positions.getEndPosition(unit, field.getType()) < 0;
  }

  private static boolean mayBeConstant(VariableTree field, boolean isInterface) {
    return (isInterface || hasModifier(field, Modifier.FINAL))
        && (field.getType().getKind() == Tree.Kind.PRIMITIVE_TYPE || field.getType().toString().endsWith("String"))
        && !field.getInitializer().toString().matches("(?s).*\\w\\(.*");
  }

  private static boolean hasModifier(VariableTree field, Modifier modifier) {
    return field.getModifiers().getFlags().contains(modifier);
  }

  private void printRange(String kind, Tree tree, Object detail) {
    printRange(kind, tree, tree, detail);
  }

  private void printRange(String kind, Tree first, Tree last, Object detail) {
    IO.println(Path.of(unit.getSourceFile().toUri()) + "\t" + kind + "\t" + positions.getStartPosition(unit, first)
        + "\t" + positions.getEndPosition(unit, last) + "\t" + detail.toString().replaceAll("\\s+", " "));
  }
}
