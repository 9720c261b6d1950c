package dev.remora.internal.remoting.lane;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.IntPredicate;

/** Lends pieces from the heap, and gets them. Each step ends when the test runs it. */
final class ScriptedLender implements Lender {
  /** The pieces that have not been released, by their numbers, which count from zero. */
  final Map<Integer, byte[]> lent = new HashMap<>();

  final List<String> failures = new ArrayList<>();
  boolean worthwhile;
  IntPredicate failsToLend = _ -> false;
  IntPredicate failsToGet = _ -> false;
  long fetchedBytes;
  private final Executor later;
  private int pieces;

  ScriptedLender(Executor later) {
    this.later = later;
  }

  @Override
  public boolean isWorthwhile() {
    return worthwhile;
  }

  @Override
  public CompletableFuture<Loan> lend(byte[] payload, int from, int bytes) {
    int number = pieces++;
    return CompletableFuture.supplyAsync(
        () -> {
          if (failsToLend.test(number)) {
            throw new IllegalStateException("no memory");
          }
          lent.put(number, Arrays.copyOfRange(payload, from, from + bytes));
          return new Loan(
              ByteBuffer.allocate(Integer.BYTES).putInt(number).array(), () -> lent.remove(number));
        },
        later);
  }

  @Override
  public void onFailure(String why) {
    failures.add(why);
  }

  CompletableFuture<?> fetch(byte[] handle, byte[] payload, int at, int bytes) {
    int number = ByteBuffer.wrap(handle).getInt();
    return CompletableFuture.runAsync(
        () -> {
          assertThat(lent.containsKey(number) && !failsToGet.test(number)).isTrue();
          System.arraycopy(lent.get(number), 0, payload, at, bytes);
          fetchedBytes += bytes;
        },
        later);
  }
}
