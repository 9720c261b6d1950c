/** The message channel: packets and credits over sends and posted receives. */
@NullMarked
package dev.remora.internal.verbs.channel;

import org.jspecify.annotations.NullMarked;
