/**
 * Turns messages into bytes and back with the user's serializers, and reports those that are lost.
 */
@NullMarked
package dev.remora.internal.remoting.codec;

import org.jspecify.annotations.NullMarked;
