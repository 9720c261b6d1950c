package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.management.ThreadMXBean;
import dev.remora.internal.shm.control.Answer;
import dev.remora.internal.shm.control.ControlFile;
import dev.remora.internal.shm.control.Identity;
import dev.remora.internal.shm.rma.ProcessMemory;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.os.Libc;
import dev.remora.internal.transport.os.Pages;
import dev.remora.internal.transport.queue.Transfer;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShmLinkTest extends ShmFixture {
  private TestConnection connection;

  @BeforeEach
  void connect() {
    connection = new TestConnection(near.device(), far.device());
  }

  @AfterEach
  void disconnect() {
    if (connection != null) {
      connection.close();
    }
  }

  @Test
  void tenThousandRegionsCostNoDescriptorsAndOneSlab() {
    Grant source = near.register(1000);
    Bytes.fill(source.memory(), 1);
    Footprint idle = Footprint.now();

    for (int i = 0; i < 10_000; i++) {
      Grant target = far.allocate(1000);
      connection.run(Verb.WRITE, source, target.ref()).assertCompleted();
      Bytes.assertSame(target.memory(), source.memory());
    }

    assertThat(Footprint.now())
        .isEqualTo(new Footprint(idle.files(), idle.mappings() + 2, idle.threads()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void firstPutToALargeGrantTakesNoPagesOutsideIt(boolean populated) throws Exception {
    long size = 9 << 20;
    MemorySegment memory = far.allocate(16 << 20).memory().asSlice(Pages.BASE_BYTES, size);
    Grant source = near.register(size);
    Bytes.fill(source.memory(), 1);
    if (populated) {
      assertThat(Pages.populate(memory)).isTrue();
    }

    connection.run(Verb.WRITE, source, far.grant(memory).ref()).assertCompleted();

    Bytes.assertSame(memory, source.memory());
    assertThat(Footprint.residentBytes(far.device())).isEqualTo(size);
  }

  @Test
  void reachesEachOfManySlabs() {
    Grant source = near.register(8);
    List<Grant> targets = Stream.generate(() -> far.allocate(33 << 20)).limit(40).toList();
    for (Grant target : targets.reversed()) {
      Bytes.fill(source.memory(), target.slot());
      connection.run(Verb.WRITE, source, target.ref()).assertCompleted();
    }
    for (Grant target : targets) {
      Bytes.assertSame(target.memory().asSlice(0, 8), Bytes.fill(source.memory(), target.slot()));
    }
  }

  @ParameterizedTest
  @CsvSource({"WRITE,true", "WRITE,false", "READ,true", "READ,false"})
  void closedLocalSegmentFailsItsTransferAlone(Verb way, boolean allocated) {
    Block block = Block.allocatePrivate(64);
    Grant closed = near.grant(block.segment());
    GrantRef remote = (allocated ? far.allocate(64) : far.register(64)).ref();
    TestNode.release(block);

    assertThat(run(connection.queue(), way, closed, remote).assertFailed(Fault.INVALID).touched())
        .isFalse();
    run(connection.queue(), way, near.allocate(64), remote).assertCompleted();
  }

  @ParameterizedTest
  @EnumSource(names = {"WRITE", "READ"})
  void transferThatRunsOffTheOwnersPagesIsNotCompleted(Verb way, @TempDir Path directory)
      throws IOException {
    long page = Libc.pageBytes();
    Path path = Files.createFile(directory.resolve("mapped"));
    try (Arena arena = Arena.ofConfined();
        var file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      Grant cutShort = far.grant(file.map(FileChannel.MapMode.READ_WRITE, 0, 2 * page, arena));
      file.truncate(page);

      var transfer = run(connection.queue(), way, near.allocate(2 * page), cutShort.ref());

      assertThat(transfer.assertFailed(Fault.INVALID).touched()).isTrue();
      run(connection.queue(), way, near.allocate(page), cutShort.ref()).assertCompleted();
    }
  }

  @Test
  void servesAllocatedMemoryWhereProcessVmCallsAreForbidden() throws Exception {
    Grant source = near.register(64);
    Grant allocated = far.allocate(64);
    Grant registered = far.register(64);
    Bytes.fill(source.memory(), 1);
    var restricted =
        new FutureTask<>(
            () -> {
              Kernel.forbidProcessVmOnThisThread();
              assertThat(ShmDevice.open())
                  .isInstanceOfSatisfying(
                      Availability.Available.class, open -> open.device().close());
              try (var probedHere = new TestConnection(near.device(), far.device())) {
                for (TransferQueue queue : List.of(probedHere.queue(), connection.queue())) {
                  var refused = run(queue, Verb.WRITE, source, registered.ref());
                  assertThat(refused.assertFailed(Fault.UNSUPPORTED).touched()).isFalse();
                  run(queue, Verb.WRITE, source, allocated.ref()).assertCompleted();
                }
              }
            },
            true);
    Thread.ofPlatform().start(restricted);
    restricted.get();

    Bytes.assertSame(allocated.memory(), source.memory());
    Bytes.assertZero(registered.memory());
  }

  @Test
  void processWithoutTheOwnersGuardByteIsNotWrittenTo() throws IOException {
    Identity owner = Answer.fromBytes(connection.passive().answer()).owner();
    ControlFile control = ControlFile.mapOf(owner);
    var process = new ProcessMemory(owner.pid(), control.header());
    control.unmap();
    MemorySegment source = Bytes.fill(near.register(64).memory(), 1);
    MemorySegment bystander = near.register(64).memory();

    // The pid now names a process without the control file, as it would after its reuse.
    far.device().close();

    assertThatThrownBy(() -> process.move(true, source, 0, bystander.address(), 64))
        .isInstanceOf(IOException.class);
    Bytes.assertZero(bystander);
  }

  @Test
  void formerUserCannotEnterLaneThatHasChangedHands() throws IOException {
    Answer old = Answer.fromBytes(connection.passive().answer());
    TestNode.release(connection.passive());
    ControlFile control = ControlFile.mapOf(old.owner());
    try (var successor = new TestConnection(near.device(), far.device())) {
      assertThat(Answer.fromBytes(successor.passive().answer()).connection())
          .isEqualTo(old.connection());
      assertThat(control.lanes(old)).noneMatch(lane -> lane.tryEnter(0));
      assertThat(connection.queue().link().failure()).contains("closed the connection");
      assertThat(connection.passive().tryRelease()).isTrue();
      run(successor.queue(), Verb.WRITE, near.allocate(8), far.allocate(8).ref()).assertCompleted();
    } finally {
      control.unmap();
    }
  }

  @Test
  void closedOwnerFailsTheLink() {
    Link link = connection.queue().link();
    far.device().close();
    assertThat(link.failure()).contains("closed its shared-memory device");
    assertThat(link.state()).isEqualTo("ERR");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void dataPathAllocatesNothingOnceWarm(boolean allocated) {
    Grant source = near.allocate(8);
    GrantRef target = (allocated ? far.allocate(8) : far.register(8)).ref();
    await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(1))
        .until(() -> heapBytesPerPut(source, target) == 0);
  }

  private long heapBytesPerPut(Grant source, GrantRef target) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    List<QuietPut> puts =
        Stream.generate(() -> new QuietPut(source, target)).limit(20_000).toList();
    long before = threads.getCurrentThreadAllocatedBytes();
    for (QuietPut put : puts) {
      connection.queue().add(put);
      connection.queue().pump(System.nanoTime());
    }
    long bytes = threads.getCurrentThreadAllocatedBytes() - before;
    assertThat(connection.queue().size()).isZero();
    return bytes / puts.size();
  }

  private static final class QuietPut extends Transfer {
    QuietPut(Grant source, GrantRef target) {
      super(
          Verb.WRITE,
          new Pieces.Range(source, 0, 0, 8),
          target,
          System.nanoTime() + TimeUnit.MINUTES.toNanos(1));
    }

    @Override
    protected void onSkipped() {
      throw new AssertionError();
    }

    @Override
    protected void onOutOfReach() {
      throw new AssertionError();
    }

    @Override
    protected void onCompleted(String transport, long previous) {}

    @Override
    protected void onFailed(Fault fault, String detail, boolean touched) {
      throw new AssertionError(detail);
    }
  }
}
