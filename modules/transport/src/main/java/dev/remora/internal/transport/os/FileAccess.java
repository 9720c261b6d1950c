package dev.remora.internal.transport.os;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Set;

/** Keeps a file that replaces another from being open to more users than that was. */
public final class FileAccess {
  private FileAccess() {}

  /**
   * Gives a file the old one's owner, group and mode, as far as this user may. If the group cannot
   * be set, its permissions are dropped.
   */
  public static void copy(PosixFileAttributes old, Path file) throws IOException {
    var view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    Set<PosixFilePermission> permissions = new HashSet<>(old.permissions());
    try {
      view.setGroup(old.group());
    } catch (IOException _) {
      permissions.removeAll(PosixFilePermissions.fromString("---rwx---"));
    }
    view.setPermissions(permissions);
    try {
      view.setOwner(old.owner());
    } catch (IOException _) {
      // Only root may give a file away.
    }
  }
}
