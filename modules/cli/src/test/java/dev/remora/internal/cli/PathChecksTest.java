package dev.remora.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PathChecksTest {
  private final List<String> lines = new ArrayList<>();
  private final PathChecks checks = new PathChecks(finding -> lines.add(finding.line()));

  @Test
  void anAddressThatNoInterfaceHasFails() {
    checks.check(List.of("203.0.113.77"));

    assertThat(lines)
        .singleElement()
        .asString()
        .startsWith("FAIL   path     203.0.113.77 cannot be used (no interface");
  }

  @Test
  @Tag("slow")
  void eachUsableAddressCarriesBytesWhateverIsWrongWithTheOthers() {
    checks.check(List.of("127.0.0.2", "203.0.113.77", "127.0.0.3", "127.0.0.2"));

    assertThat(lines)
        .satisfiesExactlyInAnyOrder(
            it -> assertThat(it).matches("FAIL +path +203.0.113.77 .*"),
            it -> assertThat(it).matches("WARN +path +127.0.0.2 .* twice"),
            it -> assertThat(it).matches("OK +path +127.0.0.2 on loopback carried [1-9].*"),
            it -> assertThat(it).matches("OK +path +127.0.0.3 on loopback carried [1-9].*"));
  }
}
