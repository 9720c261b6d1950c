package dev.remora.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.benchmarks.pair.RegionPair;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class CommandsTest {
  private static final String CLIENT = "--config --host --seed --transport --json --key --open";

  /** Scripts rely on these, so they may only grow. */
  private static final Map<String, String> RELEASED =
      Map.ofEntries(
          Map.entry(
              "node",
              "--config --host --port --seed --capacity --http-host --http-port --transport --key"
                  + " --open --allow-unencrypted-verbs"),
          Map.entry("put", CLIENT + " --copies"),
          Map.entry("keygen", ""),
          Map.entry("recover", CLIENT),
          Map.entry("get", CLIENT),
          Map.entry("ls", CLIENT),
          Map.entry("rm", CLIENT),
          Map.entry("status", CLIENT),
          Map.entry(
              "bench",
              CLIENT
                  + " --op --size --window --batch --dispatcher --regions --beside --no-baselines"
                  + " --rounds --round-millis --only --futures --threads --idle-peers"),
          Map.entry("demo", "--transport --host --second-host --second-prefix"),
          Map.entry("devices", "--json"),
          Map.entry("doctor", ""),
          Map.entry("classpath", "--all"),
          Map.entry("completion", ""));

  @Test
  void theCommandsAndFlagsAreTheReleasedOnes() {
    Map<String, CommandLine> commands = Main.commandLine(RegionPair::op).getSubcommands();

    assertThat(commands.keySet()).isEqualTo(RELEASED.keySet());
    commands.forEach(
        (name, command) ->
            assertThat(command.getCommandSpec().optionsMap().keySet())
                .as(name)
                .containsExactlyInAnyOrder(("-h --help " + RELEASED.get(name)).split(" ")));
  }

  @Test
  void eachCommandHasHelpAndCompletion() {
    String completion = Run.of("completion").assertSucceeded();

    for (String name : RELEASED.keySet()) {
      assertThat(Run.of(name, "--help").assertSucceeded()).startsWith("Usage: remora " + name);
      assertThat(completion).contains("_picocli_remora_" + name);
    }
  }
}
