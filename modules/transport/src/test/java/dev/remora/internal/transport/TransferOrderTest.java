package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The order that a queue keeps: followers behind their leaders. */
class TransferOrderTest {
  private static final long GRACE = 50;
  private static final long FAR_OFF = 1_000_000;
  private static final Abilities FENCING = new Abilities(1, 1, Abilities.Atomics.CPU, true, false);

  private final Grant grant = new GrantTable().add(MemorySegment.NULL.reinterpret(1 << 20));
  private final TransferQueue queue = new TransferQueue(GRACE, false, null);

  /** Atomics at 0, 8 and so on, each following the one before. */
  private List<RecordedTransfer> chain(long... deadlines) {
    List<RecordedTransfer> chain = new ArrayList<>();
    for (long deadline : deadlines) {
      var next =
          new RecordedTransfer(
              Order.atomic(Verb.FETCH_ADD, grant.ref(), 8L * chain.size(), 1, 0), deadline);
      if (!chain.isEmpty()) {
        next.follow(chain.getLast());
      }
      chain.add(next);
      queue.add(next);
    }
    return chain;
  }

  private ScriptedLink attach(Abilities abilities, int depth) {
    var link = new ScriptedLink(100, depth);
    link.abilities = abilities;
    link.onClose = ChunkStatus.NOT_RUN;
    queue.attach(link);
    queue.pump(0);
    return link;
  }

  private void end(ScriptedLink link, ChunkStatus... statuses) {
    for (ChunkStatus status : statuses) {
      link.end(0, status);
    }
    queue.pump(0);
    queue.pump(0);
  }

  @ParameterizedTest
  @EnumSource(names = {"WRITE", "READ"})
  void followerThatStoresToTheSameNodeAsItsLeaderWaitsForItsCompletion(Verb verb) {
    var leader = new RecordedTransfer(verb, grant, 0, grant.ref(), 0, 8, FAR_OFF);
    var follower = new RecordedTransfer(verb, grant, 0, grant.ref(), 8, 8, FAR_OFF);
    follower.follow(leader);
    queue.add(leader);
    queue.add(follower);

    ScriptedLink link = attach(FENCING, 8);
    assertThat(link.posted).containsExactly("0+8");
    end(link, ChunkStatus.DONE);
    end(link, ChunkStatus.DONE);

    follower.assertCompleted();
  }

  @Test
  void followersAreFencedAsFarAsThereIsRoom() {
    List<RecordedTransfer> chain = chain(FAR_OFF, FAR_OFF, FAR_OFF, FAR_OFF);
    ScriptedLink link = attach(FENCING, 2);
    assertThat(link.held).extracting(Chunk::isFenced).containsExactly(false, true);
    end(link, ChunkStatus.DONE);
    assertThat(link.held).hasSize(1);
    end(link, ChunkStatus.DONE);
    assertThat(link.held).extracting(Chunk::isFenced).containsExactly(false, true);
    end(link, ChunkStatus.DONE, ChunkStatus.DONE);

    assertThat(link.posted).containsExactly("0+8", "8+8", "16+8", "24+8");
    chain.forEach(RecordedTransfer::assertCompleted);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void fencedWorkThatDidNotRunGoesOneByOneOnALinkWithoutFences(int done) {
    List<RecordedTransfer> chain = chain(FAR_OFF, FAR_OFF, FAR_OFF);
    end(
        attach(FENCING, 8),
        Collections.nCopies(done, ChunkStatus.DONE).toArray(ChunkStatus[]::new));
    queue.detach("cut");

    ScriptedLink plain = attach(Abilities.PLAIN, 8);
    for (long i = done; i < chain.size(); i++) {
      assertThat(plain.held).extracting(Chunk::remoteOffset).containsExactly(8 * i);
      end(plain, ChunkStatus.DONE);
    }
    chain.forEach(RecordedTransfer::assertCompleted);
  }

  @Test
  void followersOfARefusedLeaderAreSkippedOnceTheLinkHasLetGoOfThem() {
    List<RecordedTransfer> chain = chain(FAR_OFF, FAR_OFF, FAR_OFF);
    ScriptedLink link = attach(FENCING, 2);
    end(link, ChunkStatus.STALE);
    chain.getFirst().assertFailed(Fault.STALE_HANDLE);
    assertThat(chain.get(1).hasResult()).isFalse();
    queue.detach("remote access error");

    assertThat(chain.subList(1, 3)).allMatch(RecordedTransfer::wasSkipped);
    assertThat(attach(FENCING, 2).posted).isEmpty();
  }

  @Test
  void fencedWorkThatWasLostMayHaveRunAndIsNotCalledSkipped() {
    List<RecordedTransfer> chain = chain(FAR_OFF, FAR_OFF, FAR_OFF);
    attach(FENCING, 2).onClose = ChunkStatus.LOST;
    queue.detach("cut");

    assertThat(chain.subList(0, 2))
        .allMatch(it -> it.assertFailed(Fault.TRANSPORT_ERROR).touched());
    assertThat(chain.get(2).wasSkipped()).isTrue();
    assertThat(attach(FENCING, 2).posted).isEmpty();
  }

  @Test
  void followerThatTimesOutWhileItWaitsNeverRunsAndSkipsItsOwn() {
    List<RecordedTransfer> chain = chain(FAR_OFF, 10, FAR_OFF);
    ScriptedLink link = attach(Abilities.PLAIN, 8);
    queue.expire(10);
    end(link, ChunkStatus.DONE);

    chain.getFirst().assertCompleted();
    assertThat(chain.get(1).assertFailed(Fault.TIMEOUT).touched()).isFalse();
    assertThat(chain.get(2).wasSkipped()).isTrue();
    assertThat(link.posted).containsExactly("0+8");
  }

  @Test
  void fencedChainThatTimesOutEndsWithItsLink() {
    List<RecordedTransfer> chain = chain(10, 10, FAR_OFF);
    attach(FENCING, 8);
    queue.expire(10);
    assertThat(chain).noneMatch(RecordedTransfer::hasResult);
    queue.expire(10 + GRACE);

    assertThat(chain.getFirst().assertFailed(Fault.TIMEOUT).touched()).isFalse();
    assertThat(chain.subList(1, 3)).allMatch(RecordedTransfer::wasSkipped);
    assertThat(attach(FENCING, 8).posted).isEmpty();
  }

  @Test
  void chainOfAnyLengthIsSkipped() {
    List<RecordedTransfer> chain =
        chain(LongStream.generate(() -> FAR_OFF).limit(50_000).toArray());
    end(attach(Abilities.PLAIN, 8), ChunkStatus.DENIED);
    assertThat(chain.getLast().wasSkipped()).isTrue();
    assertThat(queue.size()).isZero();
  }
}
