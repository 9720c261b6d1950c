/** The data path: the paths to other nodes, and the actors that post to them and poll them. */
@NullMarked
package dev.remora.internal.poller;

import org.jspecify.annotations.NullMarked;
