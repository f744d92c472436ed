-- What the review lists, from views of the stages' files. Each table is stored in the order that it is shown in.

CREATE MACRO folded(text) AS strip_accents(lower(text));

CREATE TABLE rejects AS FROM all_rejects WHERE kind != 'menu_item' AND reason != 'too_few_photos';

-- A reject does not say whose it was. So once a dish or a restaurant is taken down, no orphan is shown.
CREATE TABLE withdrawn AS
SELECT kind, id FROM rejects WHERE reason = 'takedown' OR (
    reason IN ('dish_rejected', 'restaurant_rejected')
    AND EXISTS (FROM rejects WHERE reason = 'takedown' AND kind != 'photo')
)
UNION SELECT 'photo', unnest(getvariable('taken')::VARCHAR[]);

DELETE FROM rejects WHERE (kind, id) IN (SELECT (kind, id) FROM withdrawn);

CREATE TABLE places AS
SELECT *, row_number() OVER (ORDER BY folded(name), restaurant_id) AS place FROM (
    SELECT restaurant_id, coalesce(name, website, restaurant_id) AS name, address, website, found_by
    FROM split_restaurants
    UNION ALL BY NAME
    SELECT id AS restaurant_id, coalesce(source, id) AS name, reason, detail FROM rejects WHERE kind = 'restaurant'
    UNION ALL BY NAME
    SELECT restaurant_id, unreached AS name, unreached AS website, 'unreached' AS reason
    FROM findings WHERE unreached IS NOT NULL
);

CREATE VIEW places_only AS SELECT restaurant_id, place, found_by FROM places;

-- A rejected photo is described by its row in the last table that had it.
CREATE TABLE rejected_photos AS
WITH rejected AS (
    SELECT DISTINCT id AS photo_id, source, stage, reason, detail FROM rejects WHERE kind = 'photo'
), described AS (
    SELECT * FROM rejected JOIN images_photos USING (photo_id, source) WHERE stage NOT IN ('text', 'images')
    UNION ALL BY NAME
    SELECT * FROM rejected JOIN text_photos USING (photo_id, source) WHERE stage = 'images'
    UNION ALL BY NAME
    SELECT *, raw_name AS dish_name FROM rejected JOIN snapshot_photos USING (photo_id, source) WHERE stage = 'text'
)
SELECT DISTINCT ON (photo_id, source, dish_id, reason) * FROM described AS photo
WHERE reason = 'exact_duplicate' OR NOT EXISTS (
    FROM split_photos AS kept
    WHERE kept.photo_id = photo.photo_id AND kept.source = photo.source AND kept.dish_id = photo.dish_id
)
-- One file under two dishes has two rejects, and each names the other dish.
ORDER BY contains(detail, dish_name), detail;

CREATE TABLE photos AS
SELECT photo_id, dish_id, restaurant_id, dish_name AS name, folded(dish_name) AS folded_name,
    source, crawl, license, attribution, caption, label_source, width::INT AS width, height::INT AS height,
    decision, split, few_photos_split, reason, detail
FROM (FROM split_photos UNION ALL BY NAME FROM rejected_photos) LEFT JOIN places_only USING (restaurant_id)
WHERE photo_id NOT IN (SELECT id FROM withdrawn WHERE kind = 'photo')
ORDER BY place, dish_name, dish_id, reason NULLS FIRST, photo_id;

CREATE TABLE rejected_dishes AS
WITH rejected AS (
    SELECT DISTINCT id AS dish_id, source AS raw_name, reason, detail FROM rejects WHERE kind = 'dish'
), by_id AS (
    SELECT dish_id, any_value(restaurant_id) AS restaurant_id
    FROM (SELECT dish_id, restaurant_id FROM snapshot_dishes UNION ALL SELECT dish_id, restaurant_id FROM text_dishes)
    SEMI JOIN rejected USING (dish_id) GROUP BY ALL
), by_name AS (
    SELECT raw_name, min(restaurant_id) AS restaurant_id FROM snapshot_dishes SEMI JOIN rejected USING (raw_name)
    GROUP BY ALL HAVING min(restaurant_id) = max(restaurant_id)
)
SELECT rejected.*, raw_name AS name, coalesce(by_id.restaurant_id, by_name.restaurant_id) AS restaurant_id
FROM rejected LEFT JOIN by_id USING (dish_id) LEFT JOIN by_name USING (raw_name)
WHERE dish_id NOT IN (SELECT dish_id FROM split_dishes);

-- A spelling goes with the dish that it was merged into.
DELETE FROM rejected_dishes AS dish
WHERE restaurant_id IN (SELECT id FROM withdrawn WHERE kind = 'restaurant') OR (
    reason IN ('merged', 'variant')
    AND NOT EXISTS (FROM split_dishes AS kept WHERE kept.restaurant_id = dish.restaurant_id AND kept.name = dish.detail)
);

CREATE TABLE dishes AS
WITH pictured AS (
    SELECT dish_id, count(*) FILTER (reason IS NULL)::INT AS photos, count(reason)::INT AS rejected,
        min(rowid) FILTER (reason IS NULL) AS cover
    FROM photos GROUP BY ALL
), few AS (
    SELECT id AS dish_id, reason, detail FROM all_rejects WHERE reason = 'too_few_photos'
)
SELECT dish_id, restaurant_id, name, folded(name) AS folded_name, nullif(raw_name, name) AS raw_name, section,
    name_key, description, price, currency, document, read_by, found_by, decision, split, reason, detail,
    coalesce(photos, 0) AS photos, coalesce(rejected, 0) AS rejected, cover
FROM (FROM split_dishes LEFT JOIN few USING (dish_id) UNION ALL BY NAME FROM rejected_dishes)
LEFT JOIN pictured USING (dish_id) LEFT JOIN places_only USING (restaurant_id)
ORDER BY place, cover, name, dish_id;

CREATE TABLE restaurants AS
SELECT places.*, folded(name) AS folded_name, why_not, documents, document_count, turned_down,
    coalesce(dishes, 0) AS dishes, coalesce(photos, 0) AS photos, cover
FROM places LEFT JOIN findings USING (restaurant_id)
LEFT JOIN (SELECT restaurant_id, count(*) AS dishes FROM split_dishes GROUP BY ALL) USING (restaurant_id)
LEFT JOIN (
    SELECT restaurant_id, count(*) AS photos, min(rowid) AS cover FROM photos WHERE reason IS NULL GROUP BY ALL
) USING (restaurant_id)
ORDER BY place;

CREATE TABLE entries AS
SELECT restaurant_id, dish_id, name AS menu, position::INT AS position, section, price, currency FROM split_menus;

CREATE TABLE menus AS
WITH parts AS (
    SELECT entries.restaurant_id, menu, read_by, count(*) AS dishes, sum(photos) AS photos, min(cover) AS cover
    FROM entries JOIN dishes USING (dish_id) GROUP BY ALL
)
SELECT restaurant_id, menu AS name, folded(menu) AS folded_name, found_by,
    string_agg(read_by, ' ' ORDER BY read_by) AS read_by, sum(dishes)::INT AS dishes, sum(photos)::INT AS photos,
    min(cover) AS cover
FROM parts LEFT JOIN places_only USING (restaurant_id)
GROUP BY restaurant_id, menu, found_by, place
ORDER BY place, menu;

-- The queues. The model's tables may be older than the stages', so only what still holds is taken.

CREATE TABLE audit AS
SELECT photo.*, finding, confidence AS score, target.dish_id AS proposed_id, target.name AS proposed_name
FROM finds JOIN photos AS photo ON finds.photo_id = photo.photo_id AND finds.dish_id IS NOT DISTINCT FROM photo.dish_id
LEFT JOIN dishes AS target ON target.dish_id = probable_dish_id
WHERE photo.reason IS NULL AND photo.decision IS DISTINCT FROM 'keep'
ORDER BY confidence DESC, photo.photo_id;

CREATE TABLE matches AS
SELECT photo.* REPLACE (target.folded_name AS folded_name),
    score, target.dish_id AS proposed_id, target.name AS proposed_name, runner_up_id
FROM proposals JOIN photos AS photo USING (photo_id, restaurant_id)
JOIN dishes AS target ON target.dish_id = proposals.dish_id
WHERE photo.reason IS NULL AND (photo.dish_id IS NULL AND photo.decision IS NULL OR photo.label_source = 'model')
ORDER BY score DESC, photo_id;

-- Once a person has given a picture to one dish, its rivals stay rejected and need no decision.
CREATE TABLE ambiguous AS
WITH doubted AS (
    FROM photos WHERE reason IN ('ambiguous', 'placeholder')
), given AS (
    SELECT photo_id, dish_id, restaurant_id, name FROM photos WHERE reason IS NULL AND decision IS NOT NULL
), settled AS (
    -- A reject names the rival dish, and not the rival's own file of the picture.
    SELECT DISTINCT restaurant_id AS rival_place, name AS rival FROM given ANTI JOIN doubted USING (dish_id)
)
FROM doubted ANTI JOIN given USING (photo_id)
ANTI JOIN settled ON rival_place = restaurant_id AND detail = 'also under ' || rival
ORDER BY reason, count(*) OVER (PARTITION BY photo_id), restaurant_id, photo_id, name;

CREATE TABLE copies AS
SELECT *, detail AS original FROM photos WHERE reason = 'duplicate'
ORDER BY count(*) OVER (PARTITION BY detail) DESC, detail, photo_id;

CREATE TABLE names AS
FROM dishes
WHERE reason IN ('broken_name', 'empty_name') OR (
    raw_name IS NOT NULL AND decision IS NULL
    AND dish_id NOT IN (SELECT unnest(getvariable('renamed')::VARCHAR[]))
)
ORDER BY raw_name IS NOT NULL, jaro_similarity(left(name, 80), left(raw_name, 80)), dish_id;

CREATE TABLE short AS
FROM dishes
WHERE reason = 'too_few_photos' AND photos > 0
    AND try_cast(split_part(detail, ' ', 1) AS INT) + 1 = try_cast(split_part(detail, ' ', 4) AS INT)
ORDER BY rejected DESC, dish_id;

DROP TABLE rejects;
DROP TABLE rejected_photos;
DROP TABLE rejected_dishes;
