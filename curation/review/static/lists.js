// The lists, and where the page is. The place is in the address, so Back and bookmarks work.

export const LISTS = {
  photos: { title: "Photos", kind: "photo" },
  dishes: { title: "Dishes", kind: "dish" },
  restaurants: { title: "Restaurants", kind: "restaurant" },
  menus: { title: "Menus", kind: "menu" },
  audit: {
    title: "Audit", kind: "photo", needsModel: true,
    about: "Photos that the model takes for another dish, or for no food. Accept its answer, or keep the photo as it is.",
  },
  matches: {
    title: "Matches", kind: "photo", needsModel: true,
    about: "Untagged photos, each with its likeliest dish. Accept it, move the photo to another, or keep it untagged.",
  },
  ambiguous: {
    title: "Ambiguous", kind: "photo",
    about: "Pictures filed under unrelated names, and left out for that. Keep each under the dish that it shows.",
  },
  copies: {
    title: "Copies", kind: "photo",
    about: "Photos left out as copies, each beside the one that stayed. Keep any that is a different picture.",
  },
  names: {
    title: "Names", kind: "dish",
    about: "Names that were dropped, then those that were mended, the most changed first. Keep or rename them.",
  },
  short: {
    title: "One photo short", kind: "dish",
    about: "Dishes that one more photo would take into the splits. Keep takes one in as it is. Open it to rescue a rejected photo.",
  },
};

export function place() {
  const [name, query] = location.hash.slice(1).split("?");
  const list = Object.hasOwn(LISTS, name) || name === "menu" ? name : "photos";
  return { list, values: Object.fromEntries(new URLSearchParams(query)) };
}

export function link(list, values = {}) {
  const query = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
  return `#${list}${query && `?${query}`}`;
}

export function go(list, values) {
  location.hash = link(list, values);
}

// A card's restaurant, with the cursor on its dish or its menu.
export const menuLink = (card) => link("menu", { restaurant: card.restaurant_id, dish: card.dish_id, menu: card.kind === "menu" ? card.name : card.menu });

export function narrow(changes) {
  const { list, values } = place();
  go(list, { ...values, page: "", ...changes });
}
