<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ origin }}{{ here() }}</id>
  <title>{{ name }} · Newsloom</title>
  <author><name>Newsloom</name></author>
  <link rel="self" href="{{ origin }}{{ here() }}"/>
  <link href="{{ origin }}{{ link('/stories', watch=name) }}"/>
  <updated>{{ now.isoformat(timespec="seconds") }}</updated>
  {% for story, updated in entries %}
  <entry>
    <id>{{ origin }}{{ link("/story", id=story.id) }}</id>
    <title>{{ (story.title or story.excerpt)|opening(200) }}</title>
    <link href="{{ origin }}{{ link('/story', id=story.id) }}"/>
    {% if story.url is web_address %}<link rel="via" href="{{ story.url }}"/>{% endif %}
    {% if story.source %}<author><name>{{ story.source }}</name></author>{% endif %}
    <updated>{{ updated.isoformat(timespec="seconds") }}</updated>
    <summary>{{ story.excerpt }}</summary>
  </entry>
  {% endfor %}
</feed>
