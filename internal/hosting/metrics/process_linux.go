package metrics

import "github.com/prometheus/procfs"

// Process writes what the system knows of the process, and leaves out what it will not tell.
func Process(p *Page) {
	self, err := procfs.Self()
	if err != nil {
		return
	}
	if stat, err := self.Stat(); err == nil {
		p.Counter("process_cpu_seconds_total", "User and system time.", stat.CPUTime())
		p.Gauge("process_resident_memory_bytes", "Memory that is resident.", float64(stat.ResidentMemory()))
		p.Gauge("process_virtual_memory_bytes", "Memory that is mapped.", float64(stat.VirtualMemory()))
		if began, err := stat.StartTime(); err == nil {
			p.Gauge("process_start_time_seconds", "When the process began, in Unix time.", began)
		}
	}
	if open, err := self.FileDescriptorsLen(); err == nil {
		p.Gauge("process_open_fds", "File descriptors that are open.", float64(open))
	}
	if limits, err := self.Limits(); err == nil {
		p.Gauge("process_max_fds", "The most file descriptors that may be open.", float64(limits.OpenFiles))
		p.Gauge("process_virtual_memory_max_bytes", "The most memory that may be mapped.", float64(limits.AddressSpace))
	}
	if net, err := self.Netstat(); err == nil && net.InOctets != nil && net.OutOctets != nil {
		p.Counter("process_network_receive_bytes_total", "Bytes that its network namespace received.", *net.InOctets)
		p.Counter("process_network_transmit_bytes_total", "Bytes that its network namespace sent.", *net.OutOctets)
	}
}
