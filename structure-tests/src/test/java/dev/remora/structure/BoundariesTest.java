package dev.remora.structure;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static dev.remora.structure.Codebase.CLASSES;
import static dev.remora.structure.Codebase.INTERNAL;
import static dev.remora.structure.Codebase.PUBLIC_PACKAGES;
import static dev.remora.structure.Codebase.inModule;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which module may know which. ArchUnit also fails a rule that finds no class to check. */
class BoundariesTest {
  @ParameterizedTest
  @ValueSource(strings = {"transport", "verbs", "shm", "tcp", "cuda"})
  void aDeviceKnowsNoPekko(String module) {
    noClasses()
        .that(inModule(module))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.pekko..", "scala..", "com.typesafe..")
        .check(CLASSES);
  }

  @ParameterizedTest
  @CsvSource({
    "transport, transport",
    "verbs, verbs transport",
    "shm, shm transport",
    "tcp, tcp transport",
    "cuda, cuda transport",
    "actors, actors transport verbs shm tcp cuda",
    "streams, streams actors",
    "remoting, remoting actors transport",
    "testkit, testkit actors transport",
    "endpoint, endpoint benchmarks actors",
    "examples, examples actors streams",
  })
  void aModuleKnowsOnlyThoseBelowIt(String module, String known) {
    noClasses()
        .that(inModule(module))
        .should()
        .dependOnClassesThat(resideInAPackage("dev.remora..").and(not(inModule(known.split(" ")))))
        .check(CLASSES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"streams", "examples"})
  void usesOnlyThePublicApiOfOtherModules(String module) {
    noClasses()
        .that(inModule(module))
        .should()
        .dependOnClassesThat(resideInAPackage(INTERNAL).and(not(inModule(module))))
        .check(CLASSES);
  }

  @Test
  void theEndpointServiceUsesOnlyThePublicApi() {
    noClasses()
        .that()
        .resideInAPackage("dev.remora.internal.endpoint..")
        .should()
        .dependOnClassesThat(
            resideInAPackage(INTERNAL).and(not(inModule("endpoint", "benchmarks"))))
        .check(CLASSES);
  }

  @Test
  void onlyOnePackageKnowsTheInternalsOfArtery() {
    noClasses()
        .that(inModule("remoting"))
        .and()
        .resideOutsideOfPackage("..remoting.pekko")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("org.apache.pekko.remote..", "org.apache.pekko.dispatch.sysmsg..")
                .or(
                    nameMatching(
                        ".*\\.(InternalActorRef|EmptyLocalActorRef|ActorSelectionMessage)"))
                .and(not(simpleName("RemoteInstrument"))))
        .check(CLASSES);
  }

  @Test
  void allButThePublicPackagesAreInternal() {
    classes()
        .that(not(inModule("examples")))
        .should()
        .resideInAPackage(INTERNAL)
        .orShould()
        .resideInAnyPackage(PUBLIC_PACKAGES)
        .check(CLASSES);
  }

  @Test
  void noPackageIsSplitAcrossJars() {
    Map<String, Set<String>> modulesByPackage =
        CLASSES.stream()
            .collect(groupingBy(JavaClass::getPackageName, mapping(Codebase::moduleOf, toSet())));
    assertThat(modulesByPackage)
        .isNotEmpty()
        .allSatisfy((name, modules) -> assertThat(modules).as(name).hasSize(1));
  }
}
