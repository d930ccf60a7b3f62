import { tabbed } from "../components/layout.js";
import { itemised } from "./bills/itemised.js";
import { savings } from "./bills/savings.js";
import { tariff } from "./bills/tariff.js";

const PARTS = { itemised: ["Your bills", itemised], tariff: ["Tariff", tariff], savings: ["Savings", savings] };

export const render = (home, path) => tabbed(home, "bills", "Bills", PARTS, path);
