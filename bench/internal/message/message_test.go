package message

import "testing"

func TestAnyChangedByteOrLengthIsCaught(t *testing.T) {
	sent := Header{Client: 7, Number: 300, Sent: 12345}
	msg := sent.Fill(make([]byte, 200))
	if got, err := Verify(msg, 200); err != nil || got != sent {
		t.Fatalf("read %+v, %v; sent %+v", got, err, sent)
	}
	if _, err := Verify(msg[:192], 200); err == nil {
		t.Error("a short message passed")
	}
	for i := range msg {
		msg[i] ^= 0x80
		if _, err := Verify(msg, 200); err == nil {
			t.Errorf("a change to byte %d passed", i)
		}
		msg[i] ^= 0x80
	}
}
