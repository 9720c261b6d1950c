package dev.remora.internal.shm.control;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A process in our PID namespace. Its start time tells it from later ones with the same pid. */
public record PeerProcess(int pid, long startTicks) {
  /** Finds the process that holds the peer's control file, or throws if the pid is not its own. */
  public static PeerProcess of(Identity peer) throws IOException {
    // In this order, a pid that changes hands in between fails the check.
    long startTicks = Stat.of(peer.pid()).startTicks();
    MemFile.verify(peer.pid(), peer.controlFd(), MemFile.Kind.CONTROL, peer.nonce());
    return new PeerProcess(peer.pid(), startTicks);
  }

  /** True only if it is certain that no thread of the process will run again. */
  public boolean hasExited() {
    try {
      Stat stat = Stat.of(pid);
      return stat.startTicks() != startTicks || stat.allThreadsEnded();
    } catch (NoSuchFileException gone) {
      return true;
    } catch (IOException cannotTell) {
      return false;
    }
  }

  /** What procfs says about a process, with fields numbered as in proc(5). */
  public record Stat(char state, long threads, long startTicks) {
    private static final int STATE = 3;
    private static final int NUM_THREADS = 20;
    private static final int STARTTIME = 22;

    public static Stat of(int pid) throws IOException {
      return parse(Files.readString(Path.of("/proc/" + pid + "/stat"), ISO_8859_1));
    }

    public static Stat parse(String line) throws IOException {
      // The command name before the state may itself hold spaces and parentheses.
      String[] fields = line.substring(line.lastIndexOf(')') + 1).strip().split(" ", -1);
      if (fields.length <= STARTTIME - STATE) {
        throw new IOException("a process status is cut short: " + line);
      }
      return new Stat(
          fields[0].charAt(0),
          Long.parseLong(fields[NUM_THREADS - STATE]),
          Long.parseLong(fields[STARTTIME - STATE]));
    }

    public boolean allThreadsEnded() {
      // The state is the first thread's, which may end while others are still copying.
      return (state == 'Z' || state == 'X') && threads <= 1;
    }
  }
}
