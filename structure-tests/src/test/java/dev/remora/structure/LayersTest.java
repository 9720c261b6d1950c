package dev.remora.structure;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static dev.remora.structure.Codebase.CLASSES;
import static dev.remora.structure.Codebase.inModule;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Within a module, a package may use only those before it. */
class LayersTest {
  private static final String ENTRY_POINT = "dev.remora.Rdma";

  /**
   * Among the layers, {@code TOP} is the module's own top package, and {@code API} is {@code
   * dev.remora}.
   */
  @ParameterizedTest
  @CsvSource({
    "transport, .transport, base os memory spi queue message local",
    "shm, .shm, control alloc ring rma TOP",
    "tcp, .tcp, frames io connect TOP",
    "verbs, .verbs, raw core discovery channel rc memory mlx5 efa TOP",
    "actors, '', model API config runtime metrics wire device memory poller peer inbox staging"
        + " submit broadcast file manager",
    "remoting, .remoting, pekko lane codec route TOP",
  })
  void aPackageUsesOnlyThoseBeforeIt(String module, String top, String names) {
    String root = "dev.remora.internal" + top;
    List<String> layers =
        Stream.of(names.split(" "))
            .map(
                name ->
                    name.equals("TOP")
                        ? root
                        : name.equals("API") ? "dev.remora" : root + "." + name)
            .toList();

    classes()
        .that(inModule(module))
        .should()
        .resideInAnyPackage(layers.toArray(String[]::new))
        .check(CLASSES);
    for (int i = 1; i < layers.size(); i++) {
      noClasses()
          .that()
          .resideInAPackage(layers.get(i - 1))
          .and()
          .doNotHaveFullyQualifiedName(ENTRY_POINT)
          .should()
          .dependOnClassesThat(
              resideInAnyPackage(layers.subList(i, layers.size()).toArray(String[]::new)))
          .check(CLASSES);
    }
  }

  @Test
  void theEntryPointKnowsOnlyTheExtensionsId() {
    assertThat(CLASSES.get(ENTRY_POINT).getDirectDependenciesFromSelf())
        .map(dependency -> dependency.getTargetClass())
        .map(JavaClass::getName)
        .filteredOn(name -> name.contains(".internal."))
        .containsOnly("dev.remora.internal.manager.RdmaExtensionId");
  }
}
