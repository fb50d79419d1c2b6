// VexRiscv_FullCfu, with the unit that the macro CFU names. It runs RV32IM, with no compressed instructions.
// board.v lists the options.
//
// This build of the core caches no data from 0x80000000 up, where `virt` has its RAM. So loads and stores take more
// cycles here than in a LiteX SoC.

module vexriscv_soc (
  input  wire       clk,
  output wire       done,
  output wire [7:0] status
);
  localparam [31:0] ROM = 32'h1000;

  wire reset;
  wire fetch, access, is_store;
  wire [29:0] fetch_index, index;
  wire [31:0] fetch_word, load_word, store_word;
  wire [3:0] lanes;
  wire cmd_valid, cmd_ready, rsp_valid, rsp_ready;
  wire [9:0] cmd_payload_function_id;
  wire [31:0] cmd_payload_inputs_0, cmd_payload_inputs_1, rsp_payload_outputs_0;

  // The CFU's instructions are illegal until bit 31 of CSR 0xbc0 is set. A boot ROM does that, so that the same
  // firmware runs here, on PicoRV32 and in `isakit run`.
  wire [31:0] fetch_address = {fetch_index, 2'b00};
  reg [31:0] instruction;
  always @*
    case (fetch_address)
      ROM:      instruction = 32'h8000_02b7;  // lui   t0, 0x80000
      ROM + 4:  instruction = 32'hbc02_a073;  // csrs  0xbc0, t0
      ROM + 8:  instruction = 32'h3050_1073;  // csrw  mtvec, zero
      ROM + 12: instruction = 32'h0002_8067;  // jr    t0
      default:  instruction = fetch_word;
    endcase

  VexRiscv core (
    .clk, .reset, .externalResetVector(ROM),
    .timerInterrupt(1'b0), .softwareInterrupt(1'b0), .externalInterruptArray(32'b0),

    .iBusWishbone_STB(fetch), .iBusWishbone_ACK(fetch), .iBusWishbone_ERR(1'b0),
    .iBusWishbone_ADR(fetch_index), .iBusWishbone_DAT_MISO(instruction),

    .dBusWishbone_STB(access), .dBusWishbone_ACK(access), .dBusWishbone_ERR(1'b0),
    .dBusWishbone_ADR(index), .dBusWishbone_WE(is_store), .dBusWishbone_SEL(lanes),
    .dBusWishbone_DAT_MISO(load_word), .dBusWishbone_DAT_MOSI(store_word),

    .CfuPlugin_bus_cmd_valid(cmd_valid), .CfuPlugin_bus_cmd_ready(cmd_ready),
    .CfuPlugin_bus_cmd_payload_function_id(cmd_payload_function_id),
    .CfuPlugin_bus_cmd_payload_inputs_0(cmd_payload_inputs_0),
    .CfuPlugin_bus_cmd_payload_inputs_1(cmd_payload_inputs_1),
    .CfuPlugin_bus_rsp_valid(rsp_valid), .CfuPlugin_bus_rsp_ready(rsp_ready),
    .CfuPlugin_bus_rsp_payload_outputs_0(rsp_payload_outputs_0)
  );

  `CFU unit (
    .clk, .reset,
    .cmd_valid, .cmd_ready, .cmd_payload_function_id, .cmd_payload_inputs_0, .cmd_payload_inputs_1,
    .rsp_valid, .rsp_ready, .rsp_payload_outputs_0
  );

  // No port shows a trap. One ends the run if the firmware has set no handler, a cycle later, when `mepc` is written.
  reg trapped = 0;
  always @(posedge clk) trapped <= core.CsrPlugin_hadException && core.CsrPlugin_mtvec_base == 0;

  board board (
    .clk, .reset, .done, .status,
    .fetch_address, .fetch_word,
    .access, .address({index, 2'b00}), .strobes(is_store ? lanes : 4'b0), .store_word, .load_word,
    .retired(1'b1), .trapped, .trap_pc(core.CsrPlugin_mepc)
  );
endmodule
