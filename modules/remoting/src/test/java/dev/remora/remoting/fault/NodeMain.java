package dev.remora.remoting.fault;

import static dev.remora.remoting.TestNode.eventually;

import com.typesafe.config.Config;
import dev.remora.Results;
import dev.remora.remoting.TestNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSelection;
import org.apache.pekko.actor.Props;
import org.slf4j.LoggerFactory;

/**
 * One node of the fault run. It answers each line of its input with a line, and ends with its
 * input.
 */
final class NodeMain {
  static final String SYSTEM = "faults";
  static final String ANSWER = "answer ";
  static final String VIOLATION = "violation ";

  private static final int RECIPIENTS = 2;

  private final String transport;
  private final Sizes sizes;
  private final Ledger ledger;
  private final TestNode node;
  private final List<String> peers;
  private final List<ActorRef> senders = new ArrayList<>();

  private NodeMain(String transport, Sizes sizes, String settings) {
    this.transport = transport;
    this.sizes = sizes;
    ledger = new Ledger(sizes, NodeMain::report);
    Config config = TestNode.config(transport, "include \"fault-node.conf\"\n" + settings);
    peers = config.getStringList("peers");
    node = TestNode.start(SYSTEM, config);
    for (int i = 0; i < RECIPIENTS; i++) {
      node.spawn("recipient-" + i, Props.create(Recipient.class, () -> new Recipient(ledger)));
    }
  }

  /** Takes the transport, the seed, and the node's settings. */
  public static void main(String[] args) {
    try (var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
      var main = new NodeMain(args[0], new Sizes(Long.parseLong(args[1])), args[2]);
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        System.out.println(ANSWER + main.obey(line.split(" ", -1)));
      }
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(NodeMain.class).error("The node has failed", e);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private static void report(String violation) {
    System.out.println(VIOLATION + violation);
  }

  private String obey(String[] words) {
    switch (words[0]) {
      case "join" -> node.awaitMembersUp(peers.size() + 1);
      case "send" -> startSenders(Long.parseLong(words[1]));
      case "cut" -> node.channels().cut();
      case "stick" -> node.channels().freeze();
      case "artery" -> peers.forEach(this::awaitArtery);
      case "progress" -> awaitProgress(Integer.parseInt(words[1]));
      case "count" -> {}
      default -> throw new IllegalArgumentException(words[0]);
    }
    return new Counts(
            ledger.received.sum(),
            ledger.bytes.sum(),
            ledger.large.sum(),
            ledger.huge.sum(),
            ledger.lost.sum(),
            node.sent(transport),
            node.sent("artery"),
            node.channels().made())
        .toLine();
  }

  /** Each remote recipient gets one stream by its ref, and one by a selection. */
  private void startSenders(long incarnation) {
    for (String peer : peers) {
      for (int i = 0; i < RECIPIENTS; i++) {
        String path = peer + "/system/recipient-" + i;
        startSender(incarnation, node.resolve(path)::tell);
        startSender(incarnation, node.system().actorSelection(path)::tell);
      }
    }
  }

  /** The name is new for each incarnation, so that none gets another's acknowledgements. */
  private void startSender(long incarnation, BiConsumer<Object, ActorRef> recipient) {
    long stream = 100 * incarnation + senders.size();
    senders.add(
        node.spawn(
            "sender-" + stream,
            Props.create(
                Sender.class, () -> new Sender(stream, sizes, recipient, NodeMain::report))));
  }

  /** Messages for the cluster's own actors always go over Artery. */
  private void awaitArtery(String peer) {
    ActorSelection cluster = node.system().actorSelection(peer + "/system/cluster");
    eventually()
        .ignoreExceptions()
        .until(() -> Results.get(cluster.resolveOne(Duration.ofMillis(500))) != null);
  }

  private void awaitProgress(int messages) {
    List<CompletableFuture<Void>> replies = new ArrayList<>();
    for (ActorRef sender : senders) {
      replies.add(new CompletableFuture<>());
      sender.tell(new Sender.Progress(messages, replies.getLast()), ActorRef.noSender());
    }
    replies.forEach(Results::get);
  }
}
