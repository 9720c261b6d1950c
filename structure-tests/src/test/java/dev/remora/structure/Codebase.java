package dev.remora.structure;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.pekko.annotation.InternalApi;

/** The classes of every module, and the words that the rules use for them. */
final class Codebase {
  static final String[] PUBLIC_PACKAGES = {
    "dev.remora", "dev.remora.streams", "dev.remora.testkit"
  };
  static final String INTERNAL = "dev.remora.internal..";
  static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.remora");

  /** What a user's code can name. */
  static final DescribedPredicate<JavaClass> PUBLIC_API =
      JavaClass.Predicates.resideInAnyPackage(PUBLIC_PACKAGES)
          .and(DescribedPredicate.describe("are visible", Codebase::isVisible))
          .as("are public API");

  /** Maven gives a module as its classes or as its jar, and either lies in its target folder. */
  private static final Pattern MODULE = Pattern.compile(".*/([^/]+)/target/.*");

  private Codebase() {}

  static DescribedPredicate<JavaClass> inModule(String... names) {
    List<String> modules = List.of(names);
    return DescribedPredicate.describe(
        "are in " + String.join(" or ", names), type -> modules.contains(moduleOf(type)));
  }

  /** The name of a class's module, or an empty one if the class is not Remora's. */
  static String moduleOf(JavaClass type) {
    JavaClass element = type.getBaseComponentType();
    if (!element.getName().startsWith("dev.remora.")) {
      return "";
    }
    String place = element.getSource().orElseThrow().getUri().toString();
    var matcher = MODULE.matcher(place);
    if (!matcher.matches()) {
      throw new IllegalStateException(place + " is not of this checkout; add -am to Maven's flags");
    }
    return matcher.group(1);
  }

  static boolean isVisible(Set<JavaModifier> modifiers) {
    return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
  }

  private static boolean isVisible(JavaClass type) {
    return isVisible(type.getModifiers())
        && !type.isAnnotatedWith(InternalApi.class)
        && type.getEnclosingClass().map(Codebase::isVisible).orElse(true);
  }
}
