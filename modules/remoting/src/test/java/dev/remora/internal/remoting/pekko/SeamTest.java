package dev.remora.internal.remoting.pekko;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SeamTest {
  private static final ClassDesc ASSOCIATION =
      ClassDesc.of("org.apache.pekko.remote.artery.Association");

  @Test
  void thisPekkoFits() {
    assertThat(Seam.findMisfit()).isEmpty();
  }

  @Test
  void aMethodWithAnotherSignatureIsNamed() {
    assertThat(
            Seam.findMisfit(
                classThat(
                    code ->
                        code.aconst_null()
                            .invokevirtual(ASSOCIATION, "sendFlush", ConstantDescs.MTD_void))))
        .hasValueSatisfying(why -> assertThat(why).contains("Association.sendFlush"));
  }

  @Test
  void aClassThatIsGoneIsNamed() {
    ClassDesc gone = ClassDesc.of("org.apache.pekko.remote.Gone");
    assertThat(Seam.findMisfit(classThat(code -> code.aconst_null().instanceOf(gone).pop())))
        .hasValueSatisfying(why -> assertThat(why).contains("remote.Gone"));
  }

  @Test
  void everyClassOfThePackageIsChecked() throws Exception {
    Path folder = Path.of(Seam.class.getResource("Seam.class").toURI()).getParent();
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(
              files
                  .map(file -> file.getFileName().toString().replace(".class", ""))
                  .filter(
                      name -> !name.matches("Seam.*|Diversion|package-info|.*Test.*|.*\\$Expired")))
          .containsExactlyInAnyOrderElementsOf(Seam.CLASSES);
    }
  }

  private static byte[] classThat(Consumer<CodeBuilder> body) {
    return ClassFile.of()
        .build(
            ClassDesc.of("User"),
            type ->
                type.withMethodBody(
                    "use",
                    ConstantDescs.MTD_void,
                    ClassFile.ACC_STATIC,
                    code -> {
                      body.accept(code);
                      code.return_();
                    }));
  }
}
