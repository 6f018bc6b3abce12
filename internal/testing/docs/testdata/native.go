package manual

var conn *connect.Conn
