package dev.remora.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.TypeConversionException;

class UnitsTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0",
    "8B, 8",
    "64MiB, 67108864",
    "' 64 kib ', 65536",
    "4k, 4096",
    "1MB, 1000000",
    "4.5GiB, 4831838208",
    "2Ti, 2199023255552"
  })
  void readsSizes(String text, long bytes) {
    assertThat(Units.parseSize(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "MiB", "-1", "1.5", "1iB", "1 XB", "1e3", "8388608TiB"})
  void refusesWhatIsNoSize(String text) {
    assertThatThrownBy(() -> Units.parseSize(text))
        .isInstanceOf(TypeConversionException.class)
        .hasMessageStartingWith("'" + text + "' is not");
  }

  @ParameterizedTest
  @CsvSource({"0, 0 B", "1025, 1025 B", "1572864, 1536 KiB", "1125899906842624, 1024 TiB"})
  void writesSizesExactly(long bytes, String text) {
    assertThat(Units.size(bytes)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"0, 0.00 B/s", "44417679, 44.42 MB/s", "2.5e10, 25.00 GB/s"})
  void writesRatesInPowersOfTen(double bytesPerSecond, String text) {
    assertThat(Units.rate(bytesPerSecond)).isEqualTo(text);
  }
}
