import { tabbed } from "../components/layout.js";
import { buying } from "./bills/buying.js";
import { itemised } from "./bills/itemised.js";
import { savings } from "./bills/savings.js";
import { tariff } from "./bills/tariff.js";

const PARTS = {
  itemised: ["Your bills", itemised],
  tariff: ["Tariff", tariff],
  savings: ["Savings", savings],
  buy: ["What to buy", buying],
};

export const render = (home, path) => tabbed(home, "bills", "Bills", PARTS, path);
