/** The frames of links and channels, on any byte stream. No class here touches a socket. */
@NullMarked
package dev.remora.internal.tcp.frames;

import org.jspecify.annotations.NullMarked;
