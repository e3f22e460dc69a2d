package dev.holdup.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.avro.io.BinaryEncoder;

/**
 * Lets Avro's writers write straight into an {@link AvroOutput}, with no stream and second buffer
 * between.
 */
final class OutputEncoder extends BinaryEncoder {
  private final AvroOutput out;

  OutputEncoder(AvroOutput out) {
    this.out = out;
  }

  @Override
  public void writeBoolean(boolean value) {
    out.raw(new byte[] {(byte) (value ? 1 : 0)});
  }

  @Override
  public void writeInt(int value) {
    out.number(value);
  }

  @Override
  public void writeLong(long value) {
    out.number(value);
  }

  @Override
  public void writeFloat(float value) {
    out.raw(
        ByteBuffer.allocate(Float.BYTES).order(ByteOrder.LITTLE_ENDIAN).putFloat(value).array());
  }

  @Override
  public void writeDouble(double value) {
    out.raw(
        ByteBuffer.allocate(Double.BYTES).order(ByteOrder.LITTLE_ENDIAN).putDouble(value).array());
  }

  @Override
  public void writeFixed(byte[] bytes, int start, int length) {
    out.raw(bytes, start, length);
  }

  @Override
  protected void writeZero() {
    out.number(0);
  }

  @Override
  public int bytesBuffered() {
    return 0;
  }

  @Override
  public void flush() {}
}
