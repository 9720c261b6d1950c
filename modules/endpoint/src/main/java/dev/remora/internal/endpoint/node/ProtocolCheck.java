package dev.remora.internal.endpoint.node;

import com.typesafe.config.Config;
import dev.remora.internal.endpoint.Configuration;
import java.util.List;
import org.apache.pekko.cluster.ConfigValidation;
import org.apache.pekko.cluster.JoinConfigCompatChecker;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Keeps nodes of different versions of the protocol out of one cluster. {@code node.conf} names it.
 */
public final class ProtocolCheck extends JoinConfigCompatChecker {
  @Override
  public Seq<String> requiredKeys() {
    return CollectionConverters.asScala(List.of(Configuration.PROTOCOL)).toList();
  }

  @Override
  public ConfigValidation check(Config theirs, Config ours) {
    return JoinConfigCompatChecker.fullMatch(requiredKeys(), theirs, ours);
  }
}
