package dev.remora.internal.remoting.pekko;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeElement;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc.Kind;
import java.lang.constant.MethodHandleDesc;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks that the running Pekko has the internals that this package was compiled against. The JVM
 * links each call only when it first runs, which would be in the middle of a user's message.
 */
public final class Seam {
  /** By name, because these classes may not load. */
  static final List<String> CLASSES =
      List.of(
          "Artery",
          "Artery$Origin",
          "ArteryFlush",
          "Contact",
          "Destinations",
          "DivertingTransport",
          "Instruments");

  private Seam() {}

  /** Says what does not fit, if anything. */
  public static Optional<String> findMisfit() {
    for (String name : CLASSES) {
      try (InputStream in = Seam.class.getResourceAsStream(name + ".class")) {
        Optional<String> misfit = findMisfit(requireNonNull(in, name).readAllBytes());
        if (misfit.isPresent()) {
          return misfit;
        }
      } catch (IOException e) {
        return Optional.of(e.toString());
      }
    }
    return Optional.empty();
  }

  static Optional<String> findMisfit(byte[] classFile) {
    List<ConstantDesc> used =
        ClassFile.of().parse(classFile).methods().stream()
            .flatMap(method -> method.code().stream())
            .flatMap(code -> code.elementStream().flatMap(Seam::usedOfPekko))
            .distinct()
            .toList();
    for (ConstantDesc each : used) {
      try {
        var _ = each.resolveConstantDesc(MethodHandles.lookup());
      } catch (ReflectiveOperationException | LinkageError e) {
        return Optional.of(e.toString());
      }
    }
    return Optional.empty();
  }

  private static Stream<ConstantDesc> usedOfPekko(CodeElement element) {
    return switch (element) {
      case InvokeInstruction call when isPekko(call.owner().asSymbol()) ->
          Stream.of(
              MethodHandleDesc.of(
                  kindOf(call),
                  call.owner().asSymbol(),
                  call.name().stringValue(),
                  call.type().stringValue()));
      case FieldInstruction field when isPekko(field.owner().asSymbol()) ->
          Stream.of(
              MethodHandleDesc.ofField(
                  Kind.STATIC_GETTER,
                  field.owner().asSymbol(),
                  field.name().stringValue(),
                  field.typeSymbol()));
      case TypeCheckInstruction check when isPekko(check.type().asSymbol()) ->
          Stream.of(check.type().asSymbol());
      default -> Stream.empty();
    };
  }

  private static Kind kindOf(InvokeInstruction call) {
    return switch (call.opcode()) {
      case INVOKESTATIC -> call.isInterface() ? Kind.INTERFACE_STATIC : Kind.STATIC;
      case INVOKEINTERFACE -> Kind.INTERFACE_VIRTUAL;
      default -> call.name().equalsString("<init>") ? Kind.CONSTRUCTOR : Kind.VIRTUAL;
    };
  }

  private static boolean isPekko(ClassDesc type) {
    return type.descriptorString().startsWith("Lorg/apache/pekko/");
  }
}
