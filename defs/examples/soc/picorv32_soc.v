// PicoRV32 as `isakit run --core picorv32` times it, with the unit that the macro PCPI names. It runs RV32IMC, and has
// no CSRs but the counters. board.v lists the options, and this SoC has one more:
//
//   +log=FILE   Write each instruction that retires as Spike's commit log has it, for `isakit run --compare`.
//
// The core has its RVFI port only if the macro RISCV_FORMAL is defined.

module picorv32_soc (
  input  wire       clk,
  output wire       done,
  output wire [7:0] status
);
  wire reset;
  wire mem_valid, mem_instr;
  wire [31:0] mem_addr, mem_wdata, fetch_word, load_word;
  wire [3:0] mem_wstrb;
  wire pcpi_valid, pcpi_wr, pcpi_wait, pcpi_ready;
  wire [31:0] pcpi_insn, pcpi_rs1, pcpi_rs2, pcpi_rd;
  wire rvfi_valid, rvfi_trap;
  wire [31:0] rvfi_pc_rdata, rvfi_insn, rvfi_rs1_rdata, rvfi_rd_wdata, rvfi_mem_addr, rvfi_mem_wdata;
  wire [4:0] rvfi_rd_addr;
  wire [3:0] rvfi_mem_rmask, rvfi_mem_wmask;

  picorv32 #(
    .COMPRESSED_ISA(1), .ENABLE_MUL(1), .ENABLE_DIV(1), .ENABLE_PCPI(1),
    .REGS_INIT_ZERO(1), .PROGADDR_RESET(32'h8000_0000)
  ) core (
    .clk, .resetn(!reset), .irq(32'b0),
    .mem_valid, .mem_instr, .mem_ready(1'b1), .mem_addr, .mem_wdata, .mem_wstrb,
    .mem_rdata(mem_instr ? fetch_word : load_word),
    .pcpi_valid, .pcpi_insn, .pcpi_rs1, .pcpi_rs2, .pcpi_wr, .pcpi_rd, .pcpi_wait, .pcpi_ready,
    .rvfi_valid, .rvfi_trap, .rvfi_pc_rdata, .rvfi_insn, .rvfi_rs1_rdata, .rvfi_rd_addr, .rvfi_rd_wdata,
    .rvfi_mem_addr, .rvfi_mem_rmask, .rvfi_mem_wmask, .rvfi_mem_wdata
  );

  `PCPI unit (
    .clk, .resetn(!reset),
    .pcpi_valid, .pcpi_insn, .pcpi_rs1, .pcpi_rs2, .pcpi_wr, .pcpi_rd, .pcpi_wait, .pcpi_ready
  );

  board board (
    .clk, .reset, .done, .status,
    .fetch_address(mem_addr), .fetch_word,
    .access(mem_valid && !mem_instr), .address(mem_addr), .strobes(mem_wstrb), .store_word(mem_wdata), .load_word,
    .retired(rvfi_valid), .trapped(rvfi_valid && rvfi_trap), .trap_pc(rvfi_pc_rdata)
  );

  // ---- The commit log ----

  string log_name;
  integer log = 0;

  initial
    if ($value$plusargs("log=%s", log_name)) begin
      log = $fopen(log_name, "w");
      if (log == 0) begin
        $fdisplay(board.STDERR, "error: cannot write %s", log_name);
        board.stop(board.FAILED);
      end
    end

  // RVFI takes some words of custom-0 for the core's own `setq`, even with no interrupts, and hides their results.
  // So the unit's results come from PCPI.
  reg unit_wrote = 0;
  reg [31:0] unit_result;
  wire [4:0] rd = unit_wrote ? rvfi_insn[11:7] : rvfi_rd_addr;
  wire [31:0] result = unit_wrote ? unit_result : rvfi_rd_wdata;

  always @(posedge clk)
    if (pcpi_valid && pcpi_ready) {unit_wrote, unit_result} <= {pcpi_wr, pcpi_rd};
    else if (rvfi_valid) unit_wrote <= 0;

  // RVFI has only the word's address. A compressed load is of a whole word, and any other adds its offset to rs1.
  wire is_compressed = rvfi_insn[1:0] != 2'b11;
  wire [1:0] load_lane = is_compressed ? 2'd0 : rvfi_rs1_rdata[1:0] + rvfi_insn[21:20];
  wire [1:0] store_lane = rvfi_mem_wmask[0] ? 0 : rvfi_mem_wmask[1] ? 1 : rvfi_mem_wmask[2] ? 2 : 3;

  always @(posedge clk)
    if (log != 0 && rvfi_valid && !rvfi_trap) begin
      $fwrite(log, "core   0: 3 0x%h", rvfi_pc_rdata);
      if (is_compressed) $fwrite(log, " (0x%h)", rvfi_insn[15:0]);
      else $fwrite(log, " (0x%h)", rvfi_insn);
      if (rd >= 10) $fwrite(log, " x%0d 0x%h", rd, result);
      else if (rd != 0) $fwrite(log, " x%0d  0x%h", rd, result);
      if (rvfi_mem_rmask != 0) $fwrite(log, " mem 0x%h", {rvfi_mem_addr[31:2], load_lane});
      if (rvfi_mem_wmask != 0) $fwrite(log, " mem 0x%h", {rvfi_mem_addr[31:2], store_lane});
      // The core repeats a narrow value in every lane.
      case ($countones(rvfi_mem_wmask))
        1: $fwrite(log, " 0x%h", rvfi_mem_wdata[7:0]);
        2: $fwrite(log, " 0x%h", rvfi_mem_wdata[15:0]);
        4: $fwrite(log, " 0x%h", rvfi_mem_wdata);
        default: ;
      endcase
      $fwrite(log, "\n");
    end
endmodule
