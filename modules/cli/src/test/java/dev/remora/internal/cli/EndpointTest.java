package dev.remora.internal.cli;

import static dev.remora.internal.cli.Values.assertSame;
import static dev.remora.internal.cli.Values.get;
import static dev.remora.internal.cli.Values.put;
import static dev.remora.internal.cli.Values.random;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.remora.internal.benchmarks.pair.RegionPair;
import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.BeginPut;
import dev.remora.internal.endpoint.Protocol.Commit;
import dev.remora.internal.endpoint.Protocol.Locate;
import dev.remora.internal.endpoint.Protocol.Opened;
import dev.remora.internal.endpoint.Protocol.Refused;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.client.Caller;
import dev.remora.internal.endpoint.client.Catalog;
import dev.remora.internal.endpoint.client.Client;
import dev.remora.internal.endpoint.client.Pump;
import dev.remora.internal.endpoint.client.Visit;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.io.StringWriter;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** The commands and their guarantees, against two nodes. Each test must leave both empty. */
@EnabledOnOs(OS.LINUX)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class EndpointTest {
  private static final int PIECE = 1 << 20;
  private static final int WINDOW = 4 * PIECE;
  private static final String MOVED = "remora_transferred_bytes_total";
  private static final String USED = "remora_node_used_bytes";

  private static TestNode one;
  private static TestNode two;
  private static Client toOne;
  private static Client toTwo;

  @TempDir Path folder;

  @BeforeAll
  static void start() {
    one = TestNode.start(Map.of());
    two =
        TestNode.start(
            Map.of("remora.node.silence-timeout", "5s", "remora.tcp.other-hosts", "127.0.0.2"),
            one);
    toOne = one.connect();
    toTwo = two.connect();
  }

  @AfterEach
  void nothingIsLeft() {
    var catalog = new Catalog(toOne);
    catalog.list().forEach(it -> catalog.remove(it.name()));
    one.awaitMetric(USED, 0);
    two.awaitMetric(USED, 0);
  }

  @AfterAll
  static void stop() {
    toOne.close();
    toTwo.close();
    two.close();
    one.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, PIECE - 1, PIECE, PIECE + 1, WINDOW + 1, 2 * WINDOW + PIECE})
  void whatOneNodeTookIsFoundThroughTheOther(int size) {
    put(toOne, "value", random(size));

    assertSame(get(toTwo, "value"), random(size));
  }

  @Test
  void aValueOfSeveralRegionsHasWholeCopies() {
    byte[] bytes = random(50 * PIECE + 1);

    assertThat(Values.putCopies(toOne, "value", bytes, 2)).hasSize(2);

    assertSame(get(toOne, "value"), bytes);
    assertSame(get(toTwo, "value"), bytes);
  }

  @Test
  void anAnswerThatIsLostEndsTheWaitThoughTheNodeLives() {
    var caller = new Caller(toOne.system(), Configuration.of(Map.of(), null).settings());
    try (var visit =
        new Visit(
            caller, one.seed(), to -> new BeginPut("value", 1, 1, to), Duration.ofSeconds(3))) {
      var lost = visit.ask(_ -> new Commit(1, toOne.system().ignoreRef()), Protocol.Listed.class);

      assertThatThrownBy(() -> visit.await(lost)).hasMessageContaining("has stopped answering");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 16 * PIECE, 16 * PIECE + 1, 64 * PIECE})
  void aPipeThatFitsTheNodeArrivesWholeAndTakesOnlyItsOwnSize(int size) {
    Values.pipe(toOne, "value", random(size), 2);

    assertSame(get(toOne, "value"), random(size));
    assertSame(get(toTwo, "value"), random(size));
    assertThat(two.metric(USED)).isEqualTo(Math.max(size, 4096));
    assertThat(one.metric(USED)).isBetween((long) size, size + 4096L);
  }

  @Test
  void anEndlessPipeFillsTheNodeAndKeepsTheOldValue() {
    put(toOne, "value", random(5000));

    one.run("put", "/dev/zero", "value").assertFailed(Main.FULL, one.seed() + " is full");

    one.awaitMetric(USED, 5000);
    assertSame(get(toTwo, "value"), random(5000));
  }

  @Test
  void lsShowsEachCopyAndTooManyAreRefused() throws IOException {
    Path file = Files.write(folder.resolve("in"), random(5000));
    String both = two.seed() + "," + one.seed();

    assertThat(two.run("put", file, "value", "--copies", "All").assertSucceeded()).contains(both);
    one.run("put", file, "value", "--copies=3")
        .assertFailed(Main.FAILED, "3 copies need as many nodes, and 2");

    assertThat(one.run("ls").assertSucceeded()).contains(both).hasLineCount(1);
    JsonNode row = one.run("ls", "--json").json().get(0);
    assertThat(row.get("nodes"))
        .extracting(JsonNode::asText)
        .containsExactly(two.seed(), one.seed());
    assertThat(row.get("copies").asText()).isEqualTo("all");
  }

  @Test
  void aPutWhoseCopyFindsNoRoomKeepsTheOldValue() {
    put(toTwo, "filler", random(60 * PIECE));
    put(toOne, "value", random(5000));

    assertThatThrownBy(() -> Values.putCopies(toOne, "value", random(5 * PIECE), 2))
        .hasMessageContainingAll("only 1 of the copies", two.seed() + " is full");

    one.awaitMetric(USED, 5000);
    assertSame(get(toTwo, "value"), random(5000));
  }

  @Test
  void aClientOfAnotherReleaseIsToldSo() {
    assertThat(
            ask(
                one.node().address().actor(toTwo.system(), Protocol.DIRECTORY),
                to -> new Locate(0, to)))
        .isInstanceOfSatisfying(
            Refused.class, it -> assertThat(it.message()).contains("another release"));
  }

  @Test
  void aFileGoesInAndComesOutUnderAnyName() throws IOException {
    String name = " ../名前 🐟\n\"x\"\033[2J%s";
    Path file = Files.write(folder.resolve("in"), random(PIECE + 17));
    long before = one.metric(MOVED);

    assertThat(one.run("put", file, name, "--transport", "tcp").assertSucceeded())
        .contains(" ../名前 🐟", "over tcp")
        .doesNotContain("\033")
        .hasLineCount(1);
    assertThat(one.metric(MOVED) - before).isEqualTo(PIECE + 17);
    JsonNode got = two.run("get", name, folder.resolve("out"), "--json").json();
    assertThat(got.get("name").asText()).isEqualTo(name);
    assertThat(got.get("node").asText()).isEqualTo(one.seed());
    assertSame(Files.readAllBytes(folder.resolve("out")), random(PIECE + 17));
    assertThat(two.run("ls").assertSucceeded())
        .contains(one.seed(), "名前")
        .doesNotContain("\033")
        .hasLineCount(1);
    assertThat(two.run("status", "--json").json().findValuesAsText("usedBytes"))
        .containsExactlyInAnyOrder("0", "" + (PIECE + 17));
    assertThat(two.run("rm", name, "--json").json().get("sizeBytes").asInt()).isEqualTo(PIECE + 17);
    assertThat(one.run("ls", "--json").json()).isEmpty();
  }

  @Test
  void statusShowsEachPathToAClientThatIsBeingServed() {
    var overTcp = Configuration.of(Map.of("remora.transport", "tcp"), null);
    List<String> seen = new ArrayList<>();
    try (Client client = Client.connect(overTcp, List.of(two.node().address()), null)) {
      put(
          client,
          "value",
          random(WINDOW + PIECE),
          _ -> {
            if (seen.isEmpty()) {
              await()
                  .until(
                      () ->
                          new Catalog(toTwo)
                              .usage().values().stream()
                                  .flatMap(it -> it.paths().stream())
                                  .anyMatch(it -> it.number() == 1 && it.state().equals("RTS")));
              seen.add(one.run("status").assertSucceeded());
              seen.addAll(one.run("status", "--json").json().findValuesAsText("path"));
            }
          });
      String row = two.seed() + " +" + HostPort.of(client.system().address());

      assertThat(seen.getFirst())
          .containsPattern(row + " +0 +tcp +up +[1-9]")
          .containsPattern(row + " +1 +tcp +up .* from 127.0.0.2 to ");
      assertThat(seen).contains("0", "1");
    }
  }

  @Test
  void aPutThroughAnotherNodeFreesTheOldValue() {
    put(toOne, "value", random(5000));
    put(toTwo, "value", random(6000));

    assertSame(get(toOne, "value"), random(6000));
    one.awaitMetric(USED, 0);
    assertThat(two.metric(USED)).isEqualTo(6000);
  }

  @Test
  void putsAtOnceLeaveOneWholeValue() {
    for (int round = 0; round < 10; round++) {
      String name = "value " + round;
      var other = CompletableFuture.runAsync(() -> put(toTwo, name, random(6000)));
      put(toOne, name, random(5000));
      other.join();

      byte[] winner = get(toOne, name);
      assertSame(winner, random(winner.length == 5000 ? 5000 : 6000));
      assertSame(get(toTwo, name), winner);
    }
    await()
        .untilAsserted(
            () ->
                assertThat(one.metric("remora_node_buffers") + two.metric("remora_node_buffers"))
                    .isEqualTo(10));
  }

  @Test
  void aReaderSeesTheOldValueUntilAPutIsWhole() {
    put(toOne, "value", random(100));

    put(toOne, "value", random(WINDOW + PIECE), _ -> assertSame(get(toTwo, "value"), random(100)));

    assertSame(get(toTwo, "value"), random(WINDOW + PIECE));
  }

  @Test
  void aGetKeepsTheValueThatItBeganWith() {
    put(toOne, "value", random(2 * WINDOW));

    assertSame(
        get(toTwo, "value", done -> put(toOne, "value", random((int) (done / PIECE)))),
        random(2 * WINDOW));
  }

  @Test
  void anInterruptedPutKeepsTheOldValueAndFreesTheNew() {
    put(toOne, "value", random(5000));

    assertThatThrownBy(
            () ->
                put(
                    toOne,
                    "value",
                    random(2 * WINDOW),
                    _ -> {
                      throw new IllegalStateException("interrupted");
                    }))
        .hasMessage("interrupted");

    one.awaitMetric(USED, 5000);
    assertSame(get(toTwo, "value"), random(5000));
  }

  @Test
  void aPutWhoseClientFallsSilentIsNeverNamedAndIsFreed() {
    put(toTwo, "value", random(5000));

    var opened =
        (Opened)
            ask(
                two.node().address().actor(toTwo.system(), Protocol.STORE),
                to -> new BeginPut("value", PIECE, 1, to));
    assertThat(two.metric(USED)).isEqualTo(5000 + PIECE);
    assertThat(ask(opened.session(), to -> new Commit(PIECE, to))).isInstanceOf(Refused.class);

    two.awaitMetric(USED, 5000);
    assertSame(get(toOne, "value"), random(5000));
  }

  @Test
  void aPieceThatChangesOnItsWayIsAMismatch() {
    long before = one.metric(MOVED);
    List<MemorySegment> pieces = new ArrayList<>();
    try (Pump pump = Pump.toPut(toOne, "value", 2L * PIECE, 1)) {
      assertThatThrownBy(
              () ->
                  pump.run(
                      piece -> {
                        pieces.add(piece);
                        return piece.byteSize();
                      },
                      _ -> {
                        one.awaitMetric(MOVED, before + 2L * PIECE);
                        pieces.getLast().fill((byte) 7);
                      }))
          .isInstanceOfSatisfying(
              Problem.class, it -> assertThat(it.kind()).isEqualTo(Problem.Kind.MISMATCH));
    }

    assertThat(new Catalog(toOne).find("value")).isEmpty();
  }

  @Test
  void moreNamesThanOneMessageHoldsAreListedInOrder() {
    List<String> names = IntStream.range(100, 170).mapToObj(it -> it + "x".repeat(4093)).toList();
    names.forEach(name -> put(toOne, name, random(1)));

    assertThat(new Catalog(toTwo).list()).extracting(it -> it.name()).isEqualTo(names);
  }

  @Test
  void aFullNodeRefusesAndKeepsTheOldValue() throws IOException {
    put(toOne, "value", random(5000));
    try (var file = new RandomAccessFile(folder.resolve("large").toFile(), "rw")) {
      file.setLength(1L << 40);
    }

    one.run("put", folder.resolve("large"), "value")
        .assertFailed(Main.FULL, one.seed() + " is full");

    assertSame(get(toOne, "value"), random(5000));
  }

  @Test
  void aFailedGetLeavesTheFileAsItWas() throws IOException {
    Path file = Files.writeString(folder.resolve("out"), "old");

    one.run("get", "nothing", file).assertFailed(Main.UNKNOWN_NAME, "no buffer is named 'nothing'");

    assertThat(file).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("out");
  }

  @Test
  void eachMistakeHasItsLineAndItsExitCode() {
    Path missing = folder.resolve("missing");

    one.run("put", missing, "value").assertFailed(Main.FILE, missing + ": no such file");
    one.run("get", "value", missing.resolve("out")).assertFailed(Main.FILE, "cannot write");
    one.run("put", missing, "value", "--copies=0")
        .assertFailed(Main.USAGE, "a number from 1, or all");
    one.run("ls", "--key", missing, "--open").assertFailed(Main.USAGE, "not both");
    one.run("rm", "").assertFailed(Main.USAGE, "a name has 1 to 4096 bytes");
    one.run("rm", "é".repeat(2049)).assertFailed(Main.USAGE, "this has 4098");
    one.run("rm", "\uFFFD").assertFailed(Main.USAGE, "bytes that are no text");
    one.run("ls", "--host", "").assertFailed(Main.FAILED, "give --host an address of this machine");
    Run.of("ls", "--seed", "a:b").assertFailed(Main.USAGE, "is not HOST:PORT");
    Run.of("node", "--port", "" + one.node().address().port())
        .assertFailed(Main.FAILED, "choose another --port");
    Run.of("node", "--capacity", "lots").assertFailed(Main.USAGE, "--capacity");
  }

  @Test
  void benchMeasuresAgainstARunningNodeWithinItsCapacity() {
    assertThat(
            one.run("bench", "--op=put,get,rows", "--size=64", "--rounds=1", "--round-millis=5")
                .assertMeasured(3))
        .containsPattern("shm get 64 B.*\\n +Remora .*B/s");

    Run full = one.run("bench", "--size=65MiB", "--window=1");
    assertThat(full.err()).contains("is full");
    assertThat(full.status()).isEqualTo(Main.FAILED);
  }

  @Test
  void aListingThatCannotBeWrittenIsAFailure() throws IOException {
    try (var full = new PrintWriter("/dev/full", UTF_8)) {
      CommandLine command =
          Main.commandLine(RegionPair::op).setOut(full).setErr(new PrintWriter(new StringWriter()));

      assertThat(command.execute("ls", "--json", "--seed", one.seed())).isEqualTo(Main.FILE);
    }
  }

  @Test
  void servesThreeRoutes() {
    assertThat(one.http("GET", "/health").statusCode()).isEqualTo(200);
    assertThat(one.http("HEAD", "/ready").statusCode()).isEqualTo(200);
    assertThat(one.metric("remora_node_members")).isEqualTo(2);
    assertThat(one.metric("remora_node_unreachable")).isZero();
    assertThat(one.metric("remora_node_capacity_bytes")).isEqualTo(64 << 20);
    assertThat(one.http("GET", "/").statusCode()).isEqualTo(404);
    assertThat(one.http("POST", "/metrics").statusCode()).isEqualTo(405);
  }

  private static <T> Reply ask(ActorRef<T> target, Function<ActorRef<Reply>, T> request) {
    return AskPattern.<T, Reply>ask(
            target, request::apply, Duration.ofSeconds(30), toTwo.system().scheduler())
        .toCompletableFuture()
        .join();
  }
}
