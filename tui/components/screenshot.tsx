import { type ReactNode, useEffect, useLayoutEffect, useState } from "react";
import { hasCode, messageOf } from "../../src/errors.ts";
import { KEYS } from "../keys.ts";
import type { Size } from "../layout.ts";
import { drawPicture, type Picture } from "../picture.ts";
import { PICTURE_CELL } from "../screen.ts";
import { bold, dim, type Line, toned, wrap } from "../text.ts";
import { phoneName } from "../words.ts";
import { type Area, useFrame, useInside } from "./frame.ts";
import { Pane, Rows } from "./pane.tsx";

export function ScreenshotPane({ area }: { area: Area }): ReactNode {
  const { model, clock } = useFrame();
  const inside = useInside(area);
  const { shot, shots } = model;
  const caption = shot
    ? [[bold(clock.age(shot.takenAt)), ` · ${phoneName(inside.phones, shot.phone)}`], [dim(shot.path)]]
    : [[dim(`None yet. ${KEYS.screenshot.keys[0]} takes one.`)]];
  const lines = caption.flatMap((line) => wrap(line, inside.width));
  const room = { width: inside.width, height: inside.height - lines.length };
  const drawn = usePicture(model.options.screenReader || room.height < 1 ? undefined : shot?.path, room);

  const picture = typeof drawn === "object" ? drawn : undefined;
  const above: Line[] =
    typeof drawn === "string" ? wrap([toned("bad", drawn)], inside.width) : Array(picture?.height ?? 0).fill([]);
  const place = shot ? [dim(`${shots.indexOf(shot) + 1} of ${shots.length}`)] : [];
  return (
    <>
      <Pane area={area} title={[bold("Screenshot")]} note={place} lines={[...above, ...lines]} />
      {picture && !model.question && (
        <Placed picture={picture} x={area.x + Math.floor((area.width - picture.width) / 2)} y={area.y + 1} />
      )}
    </>
  );
}

/** Keeps the picture's cells free in Ink's frame, and has the screen fill them. */
function Placed({ picture, x, y }: { picture: Picture; x: number; y: number }): ReactNode {
  const { screen } = useFrame();
  const { clearings } = screen;
  useLayoutEffect(() => {
    screen.showPicture(picture, y, x);
    return () => screen.hidePicture();
  }, [screen, picture, x, y, clearings]);
  return <Rows area={{ ...picture, x, y }} rows={Array(picture.height).fill(PICTURE_CELL.repeat(picture.width))} />;
}

/** The picture, or why there is none. Never that of another path or size, which the caption would misname. */
function usePicture(path: string | undefined, { width, height }: Size): Picture | string | undefined {
  const key = `${width}x${height} ${path}`;
  const [drawn, setDrawn] = useState<{ key: string; result: Picture | string }>();
  useEffect(() => {
    if (path === undefined) return;
    let wanted = true;
    void drawPicture(path, { width, height })
      .catch((error: unknown) =>
        hasCode(error, "ENOENT") ? "The file is gone." : `Cannot draw it: ${messageOf(error)}`,
      )
      .then((result) => wanted && setDrawn({ key, result }));
    return () => {
      wanted = false;
    };
  }, [key, path, width, height]);
  return drawn?.key === key ? drawn.result : undefined;
}
