package dev.remora.internal.verbs;

import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.core.GidChooser;
import dev.remora.internal.verbs.core.GidSlot;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which GIDs a port may send from. Each part that is present must hold.
 *
 * @param type one of {@link #TYPES}
 * @param scope one of {@link #SCOPES}
 */
public record GidFilter(Optional<String> type, Optional<String> scope, Optional<Subnet> subnet)
    implements GidChooser {

  public static final GidFilter ANY =
      new GidFilter(Optional.empty(), Optional.empty(), Optional.empty());

  public static final List<String> TYPES =
      Arrays.stream(Gid.Kind.values()).map(Gid.Kind::word).toList();

  public static final List<String> SCOPES =
      Arrays.stream(Gid.Scope.values()).map(Gid.Scope::word).toList();

  @Override
  public Optional<GidSlot> best(int slots, Function<Integer, @Nullable Gid> table) {
    return GidSlot.best(
        slots,
        index -> {
          Gid gid = table.apply(index);
          return gid != null && passes(gid) ? gid : null;
        },
        Gid::isOfThisNamespace);
  }

  private boolean passes(Gid gid) {
    return type.map(gid.kind().word()::equals).orElse(true)
        && scope.map(gid.scope().word()::equals).orElse(true)
        && subnet.map(range -> range.contains(gid.asIp())).orElse(true);
  }

  /** As the settings have it. */
  @Override
  public String toString() {
    return Stream.of(
            type.map(it -> "gid-type = " + it),
            scope.map(it -> "gid-scope = " + it),
            subnet.map(it -> "gid-subnet = " + it))
        .flatMap(Optional::stream)
        .collect(Collectors.joining(" and "));
  }
}
