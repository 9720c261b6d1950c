/** Ordinary actor messages over Remora. The module has no API: its jar turns it on. */
@NullMarked
package dev.remora.internal.remoting;

import org.jspecify.annotations.NullMarked;
