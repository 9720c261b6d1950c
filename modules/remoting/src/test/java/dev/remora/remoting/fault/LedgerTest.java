package dev.remora.remoting.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.remoting.Numbered;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The fault run's checks can fail. */
class LedgerTest {
  private final Sizes sizes = new Sizes(1);
  private final List<String> violations = new ArrayList<>();
  private final Ledger ledger = new Ledger(sizes, violations::add);

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void anOlderOrRepeatedMessageIsAViolation(long late) {
    LongStream.of(0, 2, late).forEach(number -> ledger.enter(message(number)));
    assertThat(violations).singleElement().asString().contains("duplicate or out of order");
  }

  @Test
  void aGapCountsAsLoss() {
    LongStream.of(0, 1, 5).forEach(number -> ledger.enter(message(number)));
    assertThat(ledger.lost.sum()).isEqualTo(3);
    assertThat(violations).isEmpty();
  }

  @Test
  void aChangeOfAnyByteIsAViolation() {
    int size = message(0).size();
    for (int i = 0; i < size; i++) {
      byte[] bytes = message(0).toBytes();
      bytes[i] ^= 1;
      new Ledger(sizes, violations::add).enter(Numbered.fromBytes(bytes));
    }
    assertThat(violations).hasSize(size).allMatch(it -> it.startsWith("corrupt"));
  }

  private Numbered message(long number) {
    return new Numbered(3, number, sizes.of(3, number));
  }
}
