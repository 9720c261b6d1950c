package dev.remora.internal.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValueType;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads settings below one path, and refuses bad ones with their value and what is allowed. */
public record SettingReader(Config root, String prefix) {
  private static final List<String> FLAGS = List.of("on", "true", "yes", "off", "false", "no");
  private static final Duration LONGEST = Duration.ofDays(1);

  SettingReader below(String path) {
    return new SettingReader(root, prefix + path + ".");
  }

  String text(String key) {
    return root.getString(prefix + key).strip();
  }

  /** One of {@code choices}, in any letter case. */
  String choice(String key, List<String> choices) {
    String value = text(key).toLowerCase(Locale.ROOT);
    if (!choices.contains(value)) {
      throw bad(key, "one of " + String.join(", ", choices));
    }
    return value;
  }

  Optional<String> choiceOrAuto(String key, List<String> choices) {
    return Optional.of(choice(key, Stream.concat(Stream.of("auto"), choices.stream()).toList()))
        .filter(choices::contains);
  }

  /** A list, or text with commas, which is what a system property can give. */
  List<String> texts(String key) {
    List<String> texts =
        root.getValue(prefix + key).valueType() == ConfigValueType.STRING
            ? List.of(text(key).replaceAll("^\\[|]$", "").split(","))
            : root.getStringList(prefix + key);
    return texts.stream().map(String::strip).filter(text -> !text.isEmpty()).toList();
  }

  public boolean isAuto(String key) {
    return text(key).equalsIgnoreCase("auto");
  }

  Optional<String> textOrAuto(String key) {
    return isAuto(key) || text(key).isEmpty() ? Optional.empty() : Optional.of(text(key));
  }

  public boolean flag(String key) {
    return FLAGS.indexOf(choice(key, FLAGS)) < FLAGS.size() / 2;
  }

  public Optional<Boolean> flagOrAuto(String key) {
    return choiceOrAuto(key, FLAGS).map(_ -> flag(key));
  }

  int number(String key, int min, int max) {
    try {
      int value = Integer.parseInt(text(key));
      if (value >= min && value <= max) {
        return value;
      }
    } catch (NumberFormatException e) {
      // Refused below, in the same words as a number out of range.
    }
    throw bad(key, "a whole number from " + min + " to " + max);
  }

  int numberOrAuto(String key, int min, int max, int auto) {
    return isAuto(key) ? auto : number(key, min, max);
  }

  public long bytes(String key, long min, long max) {
    long value = root.getBytes(prefix + key);
    if (value < min || value > max) {
      throw bad(key, "a size from " + min + " to " + max + " bytes");
    }
    return value;
  }

  public Duration duration(String key, Duration min) {
    Duration value = root.getDuration(prefix + key);
    if (value.compareTo(min) < 0 || value.compareTo(LONGEST) > 0) {
      throw bad(key, "a duration from " + min.toMillis() + " ms to 1 day");
    }
    return value;
  }

  ConfigException bad(String key, String allowed) {
    var value = root.getValue(prefix + key);
    String shown = value.render(ConfigRenderOptions.concise());
    return new ConfigException.BadValue(
        value.origin(), prefix + key, "it is " + shown + ", but must be " + allowed);
  }
}
