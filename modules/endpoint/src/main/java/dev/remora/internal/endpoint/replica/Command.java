package dev.remora.internal.endpoint.replica;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;

/** What can be asked of the table. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Command.Find.class, name = "find"),
  @JsonSubTypes.Type(value = Command.Page.class, name = "page"),
  @JsonSubTypes.Type(value = Command.Put.class, name = "put"),
  @JsonSubTypes.Type(value = Command.Remove.class, name = "remove"),
  @JsonSubTypes.Type(value = Command.Move.class, name = "move"),
  @JsonSubTypes.Type(value = Command.Forget.class, name = "forget"),
  @JsonSubTypes.Type(value = Command.Expel.class, name = "expel"),
  @JsonSubTypes.Type(value = Command.Cancel.class, name = "cancel")
})
public sealed interface Command {

  /** Changes nothing. */
  sealed interface Read extends Command {}

  /** Gives that name's entry, or none. */
  record Find(String name) implements Read {}

  /** Gives some of the entries whose names sort after this one. */
  record Page(String after) implements Read {}

  /** Replaces any entry of that name. */
  record Put(Entry entry) implements Command {}

  /** Gives the entry that it has removed, or none. */
  record Remove(String name) implements Command {}

  /** Changes a value's holders, if the name still has that value. */
  record Move(String name, long value, List<Holder> add, List<NodeKey> drop) implements Command {}

  /** A node's memory is gone, and so are the values that only it had. */
  record Forget(NodeKey node) implements Command {}

  /** Gives a node up for good, unless it holds a value. No later write can make it a holder. */
  record Expel(NodeKey node) implements Command {}

  /** Takes the place of the request with the same id, unless that has been applied. */
  record Cancel() implements Command {}
}
