import { Box, Transform } from "ink";
import type { ReactNode } from "react";
import { hasColour, type Line, paint, plainText, widthOf } from "../text.ts";
import { type Area, useFrame, useInside } from "./frame.ts";

interface PaneProps {
  area: Area;
  title: Line;
  /** Set into the lower border, on the right. */
  note?: Line;
  lines: Line[];
  focused?: boolean;
}

export function Pane({ area, title, note = [], lines, focused }: PaneProps): ReactNode {
  const { model } = useFrame();
  const inside = useInside(area);
  const { x, y, width, height } = area;
  const shown = lines.slice(0, inside.height);
  if (model.options.screenReader) return <Lines area={area} lines={[[...title, " ", ...note], ...shown]} />;

  const colour = model.state.paused ? "yellow" : focused ? "cyan" : undefined;
  const label = (line: Line): { lines: Line[]; width: number } => ({
    lines: [[" ", ...line, " "]],
    width: Math.min(width - 2, widthOf([plainText(line)]) + 2),
  });
  const [upper, lower] = [label(title), label(note)];
  return (
    <>
      <Box
        position="absolute"
        marginLeft={x}
        marginTop={y}
        width={width}
        height={height}
        borderStyle={focused && !hasColour() ? "bold" : "round"}
        borderColor={hasColour() ? colour : undefined}
        borderDimColor={!colour}
      />
      <Lines area={{ x: x + 1, y, width: upper.width, height: 1 }} lines={upper.lines} />
      <Lines area={{ x: x + 2, y: y + 1, width: inside.width, height: inside.height }} lines={shown} />
      {note.length > 0 && (
        <Lines
          area={{ x: x + width - 1 - lower.width, y: y + height - 1, width: lower.width, height: 1 }}
          lines={lower.lines}
        />
      )}
    </>
  );
}

export function Lines({ area, lines }: { area: Area; lines: Line[] }): ReactNode {
  return <Rows area={area} rows={lines.slice(0, area.height).map((line) => paint(line, area.width))} />;
}

/**
 * Ink keeps every text that it has measured for ever, so a day of changing text would grow without end. It measures
 * blank rows here, and the real ones replace them as they are drawn.
 */
export function Rows({ area, rows }: { area: Area; rows: string[] }): ReactNode {
  if (rows.length === 0) return null;
  return (
    <Box position="absolute" marginLeft={area.x} marginTop={area.y} width={area.width} height={rows.length}>
      <Transform transform={(_, index) => rows[index] ?? ""}>{rows.map(() => " ").join("\n")}</Transform>
    </Box>
  );
}
