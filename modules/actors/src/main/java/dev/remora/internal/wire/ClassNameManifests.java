package dev.remora.internal.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.remora.RdmaRequest;
import org.apache.pekko.serialization.jackson.JacksonMigration;

/**
 * Reads the manifests that 0.1.0 gave the messages to a manager, which were class names. A stored
 * request opens as today's class. A message of a running 0.1.0 node is refused.
 */
public final class ClassNameManifests extends JacksonMigration {
  @Override
  public int currentVersion() {
    return 2;
  }

  @Override
  public String transformClassName(int fromVersion, String className) {
    if (className.endsWith(".Envelope")) {
      throw Protocol.mismatch("a node that runs Remora 0.1.0", 1, 1);
    }
    return RdmaRequest.class.getName() + className.substring(className.indexOf('$'));
  }

  @Override
  public JsonNode transform(int fromVersion, JsonNode json) {
    return json;
  }
}
