// The server's photos and groups as the items of a listing. `link` gives the address of a change.
import {
  card,
  element,
  fileList,
  joined,
  picture,
  span,
  tile,
} from "../../report/templates/dom.js";

const LARGE_PIXELS = 16e6;
const dateFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

const inBytes = (bytes) =>
  bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

export function photoOf(photo, lead = "") {
  const { id, width, height } = photo;
  const badge = joined(lead, photo.badge);
  return {
    ...photo,
    badge,
    thumbnail: `/api/photos/${id}/thumbnail`,
    large: `/api/photos/${id}/large`,
    full: width * height > LARGE_PIXELS && `/api/photos/${id}/large?full=true`,
    about: joined(
      badge,
      photo.duplicate_of && `A duplicate of ${photo.duplicate_of}`,
      photo.folder,
      photo.taken && dateFormat.format(new Date(photo.taken)),
      `${width} × ${height}`,
      inBytes(photo.bytes),
    ),
  };
}

// A group's photos, of which the first is called `lead` unless it is alone or rejected.
export function ledBy(lead, photos) {
  const leads = photos.length > 1 && photos[0].verdict !== "reject";
  return photos.map((photo, at) => photoOf(photo, leads && !at ? lead : ""));
}

// A draft leaves its small pictures empty, or their requests would hold up the next draft.
export function cardItem(group, href, isDraft = false) {
  const photos = group.photos.map((photo, at) => (isDraft && at ? {} : photoOf(photo)));
  const about = joined(group.is_reviewed && "✓ Reviewed", group.about);
  return {
    id: photos[0].id,
    photo: photos[0],
    day: group.day,
    look: JSON.stringify([photos.map(({ id }) => id), group.size, about, href]),
    draw: () => [card(photos, group.size, href, about)],
  };
}

function photoItem(photo, link, around) {
  const draw = () => around(tile({ ...photo, badge: "" }, link({ photo: photo.id })));
  return { id: photo.id, photo, isPhoto: true, look: link({}), draw };
}

export const tileItem = (photo, link) => photoItem(photo, link, (frame) => [frame]);

// Shown whole and large, with its buttons.
export const takeItem = (photo, link) =>
  photoItem(photo, link, (frame) => {
    const large = picture(photo.large, { alt: "" });
    large.addEventListener("error", () =>
      frame.append(span("unloaded", "The file cannot be loaded")),
    );
    frame.append(large);
    const name = element("span", { className: "name quiet", title: photo.path }, photo.name);
    return [frame, element("div", { className: "under" }, name, span("actions"))];
  });

export const copyItem = (photo, link) =>
  photoItem(photo, link, (frame) => {
    const files = photo.files.length ? photo.files : [photo.path];
    return [
      frame,
      fileList([...files, `${photo.width} × ${photo.height} · ${inBytes(photo.bytes)}`]),
    ];
  });
