// What both SoCs have of QEMU's `virt`: the RAM, the UART's output and the test finisher. Memory never waits.
//
//   +firmware=FILE   The ELF file to run, from `isakit cc --machine virt`.
//   +cycles          Report the cycles since reset on standard error.
//   +max-cycles=N    Give up after N cycles, with status 124. The default is 1,000,000,000.
//
// The run ends with the firmware's status, or with a message and status 125 if it cannot go on.

module board (
  input  wire        clk,
  output reg         reset = 1,

  input  wire [31:0] fetch_address,
  output wire [31:0] fetch_word,

  // A load or a store, of the aligned word that holds `address`. A load has no strobes.
  input  wire        access,
  input  wire [31:0] address,
  input  wire [ 3:0] strobes,
  input  wire [31:0] store_word,
  output wire [31:0] load_word,

  // After a store to the finisher the run goes on until this is high, so that a log can have that store.
  input  wire        retired,
  input  wire        trapped,
  input  wire [31:0] trap_pc,

  output reg         done = 0,
  output reg  [ 7:0] status = 0
);
  localparam [31:0] RAM = 32'h8000_0000, RAM_BYTES = 128 << 20, UART = 32'h1000_0000, FINISHER = 32'h0010_0000;
  localparam [31:0] STDOUT = 32'h8000_0001, STDERR = 32'h8000_0002;
  localparam [7:0] TIMED_OUT = 124, FAILED = 125;

  reg [31:0] ram[0:RAM_BYTES/4-1];
  reg [63:0] cycles = 0, max_cycles;
  reg finishing = 0;

  function automatic in_ram(input [31:0] at);
    in_ram = at - RAM < RAM_BYTES;
  endfunction

  task stop(input [7:0] code);
    status = code;
    done = 1;
  endtask

  // ---- Loading ----

  string firmware;
  integer file;

  // The little-endian number of `size` bytes at an offset in the file.
  function automatic [31:0] field(input [31:0] offset, input integer size);
    field = 0;
    if ($fseek(file, offset, 0) == 0)
      for (integer i = 0; i < size; i++) field[8*i+:8] = 8'($fgetc(file));
  endfunction

  task refuse(input string reason);
    if (!done) $fdisplay(STDERR, "error: %s %s", firmware, reason);
    stop(FAILED);
  endtask

  task automatic load_segment(input [31:0] header);
    reg [31:0] start = field(header + 12, 4), size = field(header + 16, 4);
    integer next = $fseek(file, field(header + 4, 4), 0);
    for (reg [31:0] at = start; at != start + size && !done; at++) begin
      next = $fgetc(file);
      if (next < 0) refuse("is cut short");
      else if (!in_ram(at)) refuse("has a segment outside the RAM");
      else ram[at[26:2]][8*at[1:0]+:8] = next[7:0];
    end
  endtask

  task automatic load;
    localparam [31:0] MAGIC = 32'h464c_457f, CLASS_32 = 1, MACHINE_RISCV = 243, PT_LOAD = 1;
    file = $fopen(firmware, "rb");
    if (file == 0) refuse("cannot be opened");
    else if (field(0, 4) != MAGIC || field(4, 1) != CLASS_32 || field(18, 2) != MACHINE_RISCV)
      refuse("is no ELF file for RV32");
    else if (field(24, 4) != RAM) refuse("does not start at 0x80000000: build it with `--machine virt`");
    else begin
      reg [31:0] headers = field(28, 4), size = field(42, 2), count = field(44, 2);
      for (reg [31:0] header = headers; header < headers + count * size; header += size)
        if (field(header, 4) == PT_LOAD) load_segment(header);
    end
  endtask

  initial begin
    if (!$value$plusargs("max-cycles=%d", max_cycles)) max_cycles = 1_000_000_000;
    if ($value$plusargs("firmware=%s", firmware)) load();
    else begin
      $fdisplay(STDERR, "error: name an ELF file with +firmware=FILE");
      stop(FAILED);
    end
  end

  // ---- Running ----

  // VexRiscv caches these addresses, and reads a whole line of 32 bytes.
  wire at_uart = address[31:5] == UART[31:5];
  wire at_finisher = address[31:2] == FINISHER[31:2];
  wire [31:0] stored = {{8{strobes[3]}}, {8{strobes[2]}}, {8{strobes[1]}}, {8{strobes[0]}}};

  // A core may fetch ahead, so a stray fetch is no error. Zero is an illegal instruction, and traps if it is reached.
  assign fetch_word = in_ram(fetch_address) ? ram[fetch_address[26:2]] : 0;
  // Byte 5 of the UART is its line status: always ready to send, and nothing received.
  assign load_word = in_ram(address) ? ram[address[26:2]] : at_uart && address[4:2] == 1 ? 32'h6000 : 0;

  always @(posedge clk) begin
    reset <= 0;
    if (!reset) begin
      cycles <= cycles + 1;
      if (finishing) begin
        done = retired;
        if (done && $test$plusargs("cycles")) $fdisplay(STDERR, "cycles: %0d", cycles);
      end else if (trapped) begin
        $fdisplay(STDERR, "error: the core trapped at pc 0x%h", trap_pc);
        stop(FAILED);
      end else if (cycles == max_cycles) begin
        $fdisplay(STDERR, "error: the firmware has not ended after %0d cycles: raise +max-cycles=N", cycles);
        stop(TIMED_OUT);
      end else if (access) begin
        if (in_ram(address)) begin
          ram[address[26:2]] <= load_word & ~stored | store_word & stored;
        end else if (at_uart) begin
          if (address[4:2] == 0 && strobes[0]) $fwrite(STDOUT, "%c", store_word[7:0]);
        end else if (at_finisher) begin
          finishing <= strobes != 0;
          // A failure never has status 0.
          if (store_word[15:0] == 16'h3333) status = store_word[23:16] != 0 ? store_word[23:16] : 1;
        end else begin
          $fdisplay(STDERR, "error: an access to 0x%h, outside the RAM, the UART and the finisher", address);
          stop(FAILED);
        end
      end
    end
  end
endmodule
