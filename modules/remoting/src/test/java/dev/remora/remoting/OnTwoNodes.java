package dev.remora.remoting;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.pekko.actor.ActorRef;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/**
 * Tests that share two nodes. Each starts with open lanes. It fails if {@code a} has sent nothing
 * over its lane, or if either node has sent an ordinary message over Artery.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnTwoNodes {
  static final ActorRef NOBODY = ActorRef.noSender();

  final String transport;
  @AutoClose final Nodes nodes = new Nodes();
  TestNode a;
  TestNode b;

  private long overLane;
  private long overArtery;
  private boolean arteryAllowed;

  OnTwoNodes(String transport) {
    this.transport = transport;
  }

  /** For a test that replaces a lane, because Artery carries small messages meanwhile. */
  final void allowArtery() {
    arteryAllowed = true;
  }

  final long sentOverLane() {
    return a.sent(transport) - overLane;
  }

  @BeforeEach
  final void openLanes() {
    a.openLane(b);
    b.openLane(a);
    overLane = a.sent(transport);
    overArtery = sentOverArtery();
    arteryAllowed = false;
  }

  @AfterEach
  final void checkTheWay() {
    a.channels().heal();
    b.channels().heal();
    assertThat(sentOverLane()).as("messages over " + transport).isPositive();
    if (!arteryAllowed) {
      assertThat(sentOverArtery()).as("messages over Artery").isEqualTo(overArtery);
    }
  }

  private long sentOverArtery() {
    return a.sent(TestNode.ARTERY) + b.sent(TestNode.ARTERY);
  }
}
