// Prints what javac takes each call of a method to mean, for benchmarks/calls.py --truth.
//
//   cd ROOT; java Calls.java src/main/java > truth.jsonl
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.tools.*;

public class Calls {
    public static void main(String[] args) throws Exception {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        List<Path> paths = Files.walk(Path.of(args[0]))
            .filter(path -> path.toString().endsWith(".java") && !path.endsWith("module-info.java")).toList();
        var sources = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(paths);
        // Calls into a library that is missing stay undecided.
        var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW");
        JavacTask task = (JavacTask) compiler.getTask(null, null, problem -> {}, options, null, sources);
        var units = task.parse();
        task.analyze();
        Trees trees = Trees.instance(task);
        for (CompilationUnitTree unit : units) {
            new TreePathScanner<Void, Void>() {
                @Override
                public Void visitMethodInvocation(MethodInvocationTree call, Void none) {
                    report(trees, new TreePath(getCurrentPath(), call.getMethodSelect()));
                    return super.visitMethodInvocation(call, none);
                }
            }.scan(unit, null);
        }
    }

    static void report(Trees trees, TreePath called) {
        Element method = trees.getElement(called);
        if (method == null || method.getKind() != ElementKind.METHOD) {
            return;
        }
        SourcePositions positions = trees.getSourcePositions();
        String target = "";
        TreePath path = trees.getPath(method);
        if (path != null) {
            Tree result = ((MethodTree) path.getLeaf()).getReturnType();
            target = "[" + place(path, positions.getEndPosition(path.getCompilationUnit(), result)) + "]";
        }
        long end = positions.getEndPosition(called.getCompilationUnit(), called.getLeaf());
        System.out.printf("[%s, \"%s\", [%s]]%n", place(called, end), method.getSimpleName(), target);
    }

    static String place(TreePath path, long offset) {
        CompilationUnitTree unit = path.getCompilationUnit();
        return "\"" + unit.getSourceFile().getName() + "\", " + unit.getLineMap().getLineNumber(offset);
    }
}
