package io.l1l2.checks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.commonmark.node.FencedCodeBlock;

/**
 * Compiles the Java blocks of pages against the test class path.
 *
 * <p>A block that begins with its own imports is a whole file, and is given nothing. Any other is
 * either statements or class members. It gets the imports in the resource {@code
 * given/imports.java}, and inherits the members in {@code given/every-page.java} and in the page's
 * own file, if it has one: {@code given/docs/writes.java} for {@code docs/writes.md}.
 */
final class SampleCompiler implements AutoCloseable {
  private static final Pattern WHOLE_FILE = Pattern.compile("\\s*(import|package) ");
  private static final List<String> OPTIONS = List.of("-proc:none", "-Xmaxerrs", "1000");

  private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
  private final StandardJavaFileManager files = javac.getStandardFileManager(null, null, UTF_8);

  /** Every error, as "page:line: message". */
  List<String> errors(List<Page> pages) throws IOException {
    String imports = resource("given/imports.java").replace('\n', ' ');
    List<Source> sources = new ArrayList<>();
    String shared = "given/every-page.java";
    sources.add(Source.of(shared, 1, imports + "class EveryPage {", resource(shared), "}"));
    for (Page page : pages) {
      String context = "given/" + page.name().replaceFirst("md$", "java");
      String given = "Given" + sources.size();
      String opening = imports + "class " + given + " extends EveryPage {";
      sources.add(Source.of(context, 1, opening, resource(context), "}"));
      for (FencedCodeBlock block : javaBlocks(page)) {
        String name = "Sample" + sources.size();
        sources.add(wrap(page, block, name, imports + "class " + name + " extends " + given + "{"));
      }
    }
    var diagnostics = new DiagnosticCollector<JavaFileObject>();
    task(sources, diagnostics).analyze();
    return diagnostics.getDiagnostics().stream()
        .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
        .map(SampleCompiler::describe)
        .toList();
  }

  static List<FencedCodeBlock> javaBlocks(Page page) {
    return page.nodes(FencedCodeBlock.class)
        .filter(block -> block.getInfo().matches("(?i)java\\b.*"))
        .toList();
  }

  private Source wrap(Page page, FencedCodeBlock block, String name, String opening)
      throws IOException {
    String code = block.getLiteral();
    int line = Page.lineOf(block) + 1;
    if (WHOLE_FILE.matcher(code).lookingAt()) {
      String ownPackage = code.strip().startsWith("package ") ? "" : "package in" + name + ";";
      return Source.of(page.name(), line, ownPackage, code, "");
    }
    Source statements =
        Source.of(page.name(), line, opening + "void sample() throws Exception {", code, "}}");
    Source members = Source.of(page.name(), line, opening, code, "}");
    // If neither parses, the reading that gets further has the error that the author needs.
    return firstBadLine(statements) >= firstBadLine(members) ? statements : members;
  }

  private long firstBadLine(Source source) throws IOException {
    var diagnostics = new DiagnosticCollector<JavaFileObject>();
    task(List.of(source), diagnostics).parse();
    return diagnostics.getDiagnostics().stream()
        .mapToLong(Diagnostic::getLineNumber)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private JavacTask task(List<Source> sources, DiagnosticCollector<JavaFileObject> diagnostics) {
    return (JavacTask) javac.getTask(null, files, diagnostics, OPTIONS, null, sources);
  }

  private static String describe(Diagnostic<? extends JavaFileObject> error) {
    String origin = error.getSource() instanceof Source source ? source.origin : "javac";
    return origin + ":" + error.getLineNumber() + ": " + error.getMessage(Locale.ROOT);
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = SampleCompiler.class.getResourceAsStream("/" + name)) {
      return in == null ? "" : new String(in.readAllBytes(), UTF_8);
    }
  }

  @Override
  public void close() throws IOException {
    files.close();
  }

  /** Wrapped code that keeps the line numbers it has in its origin. */
  private static final class Source extends SimpleJavaFileObject {
    private final String origin;
    private final String text;

    private Source(String origin, String text) {
      super(URI.create("sample:/Sample.java"), Kind.SOURCE);
      this.origin = origin;
      this.text = text;
    }

    static Source of(String origin, int line, String before, String code, String after) {
      return new Source(origin, before + "\n".repeat(line - 1) + code + after);
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }

    /** A public class may have any name, but no sample describes a module or a package. */
    @Override
    public boolean isNameCompatible(String simpleName, Kind fileKind) {
      return !simpleName.endsWith("-info");
    }
  }
}
