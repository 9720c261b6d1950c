package dev.remora.internal.model;

import org.apache.pekko.actor.Address;
import org.apache.pekko.util.ByteString;

/** The content of an {@code RdmaConnection}. */
public record Connection(
    Address peer, boolean outbound, String transport, String state, ByteString userData) {}
